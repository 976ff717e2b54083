"""Reads the files that people type and that spreadsheets save. Every error names its file and line."""
