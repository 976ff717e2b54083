"""Scripted demonstrations of training tasks, for supervised fine-tuning."""
