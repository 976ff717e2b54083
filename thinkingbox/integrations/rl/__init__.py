"""What the RL adapters share: sampling a task, running it through tools alone, and computing its reward."""
