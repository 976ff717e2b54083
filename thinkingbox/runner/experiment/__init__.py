"""Experiments, which vary models and prompts within one run."""
