"""The tools of the client desk. They enforce what a real system would, and never the policy."""
