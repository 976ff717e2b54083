"""The travel workflows, and the variants that make their tasks."""
