"""Grades a trial: runs its task's checks, asks the judge, and finds the rules behind a failure."""
