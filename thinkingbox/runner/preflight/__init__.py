"""Checks models and servers before the first trial, and estimates the cost of a run."""
