"""Plays a task file's reference calls to compute its expected state, and finds what would differ the next time."""
