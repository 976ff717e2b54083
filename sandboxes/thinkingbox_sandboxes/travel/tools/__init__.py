"""The systems of the client desk."""
