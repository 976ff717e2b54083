"""Episodes for training: drawing a task, acting on it through tools alone, and its reward. It knows no RL library."""
