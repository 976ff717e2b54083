"""Writes the name of a table or a column in SQL."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
