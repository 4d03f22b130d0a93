"""`doctor`: checks that name the remedy and change nothing."""
