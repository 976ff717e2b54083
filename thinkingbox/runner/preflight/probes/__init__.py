"""Requests that try a model and its server before a run, and name what is wrong with them."""
