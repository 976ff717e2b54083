"""The tools of the care desk. They enforce what a real system would, and never the policy."""
