"""Validates tasks: correct solutions pass, wrong ones fail, and the agent is told all that it needs."""
