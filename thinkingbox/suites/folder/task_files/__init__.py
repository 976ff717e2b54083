"""Reads and records task files, and computes each one's expected state from its reference calls."""
