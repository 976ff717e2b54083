"""Computes the version of a user's agent from its source files, so that a run never mixes two agents."""
