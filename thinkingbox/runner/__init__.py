"""Plans a run, spreads its trials over workers, and writes each result as it comes."""
