"""A suite in somebody's own folder: its manifest, its code or server, and its task files."""
