"""The tasks: a folder for each domain, with its procedure and its scenarios."""
