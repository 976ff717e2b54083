"""What every other package builds on: records, the run store, file parsing, errors and terminal output."""
