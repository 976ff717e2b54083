"""Computes the version of a custom agent from its source files, so that a run never mixes two agents."""
