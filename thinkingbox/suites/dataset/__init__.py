"""Suites stored as Hugging Face datasets: exporting tasks, running the rows, and pushing to or pulling from the Hub."""
