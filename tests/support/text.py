import re


def replaced(text, changes):
    """With all the changes made in one pass, so that none applies to another's result."""
    return re.sub("|".join(map(re.escape, changes)), lambda found: str(changes[found[0]]), text)
