"""Reads the formats in which conversations are recorded."""
