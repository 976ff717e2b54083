"""Reads an agent's messages for the checks: the numbers, amounts, ids and secrets that they mention."""
