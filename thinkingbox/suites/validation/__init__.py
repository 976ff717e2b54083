"""Proves that tasks are sound: the right solutions pass, the wrong ones fail, and nothing is hidden from the agent."""
