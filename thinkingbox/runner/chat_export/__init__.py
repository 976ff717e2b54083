"""Exports a stored run as chat rows, to train on."""
