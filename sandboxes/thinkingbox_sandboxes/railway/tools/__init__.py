"""The tools of the service desk."""
