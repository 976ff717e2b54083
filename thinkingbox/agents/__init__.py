"""Agents: anything that drives an episode."""
