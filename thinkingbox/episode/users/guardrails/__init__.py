"""Checks a model user's messages and actions against its brief, so that its errors do not fail the agent."""
