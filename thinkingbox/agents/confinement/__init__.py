"""Hides the answers from an agent that runs as a command."""
