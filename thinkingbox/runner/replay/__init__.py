"""Replays a stored run, to grade it again or to verify it."""
