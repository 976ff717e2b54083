"""The tools of the IT and HR desk, by system."""
