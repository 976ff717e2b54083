"""Tracks what a run spends, and holds it to its budget."""
