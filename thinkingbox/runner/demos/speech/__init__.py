"""Words the messages of a demonstration."""
