"""A sandbox: tables, tools and a searchable policy, over a private SQLite database."""
