"""Runs Microsoft's ThinkingBox-Bench from the user's own checkout of microsoft/thinkingbox-data."""
