"""Live domains, whose tasks are requests with hazards, and are graded by what comes of the agent's changes."""
