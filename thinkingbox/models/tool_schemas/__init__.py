"""Converts tool schemas into the forms that each provider accepts."""
