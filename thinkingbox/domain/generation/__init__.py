"""Generates tasks: a scenario plants records, and the domain's procedure computes the reference solution."""
