"""Runs a plan's trials on workers, and stores each result."""
