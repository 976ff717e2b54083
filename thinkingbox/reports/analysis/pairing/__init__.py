"""Decides which tasks two runs can be compared on, and says what else differs between them."""
