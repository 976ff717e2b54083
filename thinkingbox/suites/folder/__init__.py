"""A suite in a local folder: its manifest, its code or server, and its task files."""
