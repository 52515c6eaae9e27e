"""Showing users' names safely."""


def printable(name: str) -> str:
    """Keep control characters in a name from acting on a terminal, or breaking a table's row."""
    return name if name.isprintable() else repr(name)
