"""The Model Context Protocol: serving tools over it, and a client for external servers."""
