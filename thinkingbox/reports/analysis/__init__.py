"""Reads results. Nothing here runs a trial."""
