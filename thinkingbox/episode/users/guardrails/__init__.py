"""Checks a user model's messages and actions against its brief, so that its mistakes do not fail the agent."""
