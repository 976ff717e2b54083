"""Simulated users: the scripted user, and models that play the user."""
