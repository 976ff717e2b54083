"""Classifies a provider's errors: whose fault each is, and whether to retry."""
