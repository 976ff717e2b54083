"""Runs trials on a Dask cluster."""
