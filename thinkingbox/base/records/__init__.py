"""Plain data that crosses processes and is stored: tasks, events, effects, trials and plans."""
