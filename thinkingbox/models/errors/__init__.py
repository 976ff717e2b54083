"""Classifies a provider's errors: whether the model or the provider failed, and whether to retry."""
