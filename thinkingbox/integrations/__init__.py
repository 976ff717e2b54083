"""Adapters for other libraries: OpenEnv, TRL and pytest. Each library is imported only by its own adapter."""
