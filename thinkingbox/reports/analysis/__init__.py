"""Computes scores, diagnoses and comparisons from stored runs."""
