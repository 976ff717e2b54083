"""The workflows of the IT and HR desk. A batch is a list of records, each described by a few words."""
