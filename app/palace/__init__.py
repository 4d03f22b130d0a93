"""Who may see what: one caller's view of the palace, and what is withheld from everyone."""
