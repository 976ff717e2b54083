"""The customer's side: a phone, how it behaves, and what its owner can do with it."""
