"""Fits requests to a model's context window and output limit."""
