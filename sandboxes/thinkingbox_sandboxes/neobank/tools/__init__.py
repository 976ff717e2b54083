"""The tools of the support desk, one module for each system."""
