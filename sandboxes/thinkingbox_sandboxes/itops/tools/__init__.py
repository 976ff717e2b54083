"""The tools that change the records of the software company."""
