"""What can be had from a hub without our extension, 3.6.0 to 3.11.0."""
