"""Reads the alternatives and ranges that give a task file more than one right answer."""
