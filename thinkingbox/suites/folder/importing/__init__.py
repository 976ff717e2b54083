"""Turns recorded conversations into draft task files."""
