"""Results in words and tables, which the terminal, Markdown and the pages then lay out."""
