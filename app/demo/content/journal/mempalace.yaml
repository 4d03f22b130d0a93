wing: journal
rooms:
  - name: daily
    description: A note every few days
