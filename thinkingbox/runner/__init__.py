"""Plans a run, spreads its trials over workers, and stores each result as it comes. Start reading at `launch.py`."""
