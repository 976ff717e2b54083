"""Checks: functions from the evidence of an episode to findings."""
