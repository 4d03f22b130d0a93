"""How texts and names are matched. Shared, so that gateway and extension cannot disagree."""
