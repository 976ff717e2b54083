"""Hides the tasks, their solutions and earlier runs from an agent that runs as a command."""
