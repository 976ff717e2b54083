"""Plain data: tasks, events, findings, trials, and the store that keeps them."""
