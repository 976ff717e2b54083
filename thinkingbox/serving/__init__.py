"""How an episode reaches its world."""
