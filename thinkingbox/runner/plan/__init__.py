"""Builds a run's plan from its options, and checks a stored plan before the run resumes."""
