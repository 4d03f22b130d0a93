"""What counts as a verbatim match. Shared, so that gateway and extension cannot disagree."""
