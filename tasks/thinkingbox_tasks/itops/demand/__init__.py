"""Limits that several teams and customers share, each with the everyday claims on it."""
