import re


def without_address(notebook):
    """A notebook file, less the repository that it installs from, which each fork changes."""
    return re.sub(r"COURSE = '[^']*'", "COURSE = ''", notebook)
