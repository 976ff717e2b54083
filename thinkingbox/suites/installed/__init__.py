"""Suites that come with an installed package, such as `core`."""
