"""Authoring: procedures and scenarios, and how they become tasks."""
