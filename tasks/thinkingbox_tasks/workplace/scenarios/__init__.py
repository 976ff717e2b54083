"""The workflows of the IT and HR desk. A variant describes each record of a batch with a few words, its traits."""
