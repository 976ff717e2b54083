"""Grades an external server by reading the SQLite file that it writes."""
