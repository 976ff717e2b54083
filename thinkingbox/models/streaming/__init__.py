"""Reads a streamed answer, and assembles it into the JSON that an unstreamed request would have returned."""
