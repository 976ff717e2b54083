"""Builds a run's tasks into its store: before the trials, or while they run. Start reading at `start.py`."""
