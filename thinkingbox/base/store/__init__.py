"""The run store: one SQLite file that holds a run's plan, tasks and trials."""
