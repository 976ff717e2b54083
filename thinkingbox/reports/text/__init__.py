"""Puts results into words and tables, for the terminal, Markdown, JUnit and the web pages."""
