"""The tools of the policy and claims desk, by system."""
