"""Reads finished runs, and presents them as metrics, text and web pages. Nothing here runs a trial."""
