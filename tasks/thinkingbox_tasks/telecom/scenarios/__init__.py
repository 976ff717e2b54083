"""The workflows: what customers complain of, and the faults behind each complaint."""
