"""Suites are the sources of tasks: installed packages, folders, datasets and other benchmarks."""
