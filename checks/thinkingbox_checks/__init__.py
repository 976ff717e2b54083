"""The built-in checks. Each is a function from the evidence of an episode to a list of findings."""
