"""Writes the rows and the brief that a task starts with."""
