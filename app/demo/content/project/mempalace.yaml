wing: billing
rooms:
  - name: runbooks
    description: What to do when it breaks
  - name: design
    description: How it works
