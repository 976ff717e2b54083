"""The workflows, each with its variants."""
