"""Adapters for other tools: OpenEnv, TRL, pytest and GitHub Actions. Each library is imported only by its own adapter."""
