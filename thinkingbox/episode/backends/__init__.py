"""Backends carry an episode's tool calls to a database, and report the rows that changed."""
