"""The checks behind a task file's `calls`, `never_calls`, `says` and `never_says`."""
