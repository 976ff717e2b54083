"""The tools that change the field service business. None checks that a change is feasible."""
