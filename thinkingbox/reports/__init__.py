"""Turns stored runs into scores, comparisons and pages. Nothing here runs a trial."""
