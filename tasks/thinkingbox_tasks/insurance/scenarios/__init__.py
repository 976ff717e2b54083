"""The insurance workflows, by part of the handbook."""
