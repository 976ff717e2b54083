"""A running service's own PostgreSQL or SQLite database as a store, which needs no hooks."""
