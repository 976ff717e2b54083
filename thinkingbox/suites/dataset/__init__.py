"""Tasks as a Hugging Face dataset: writing one, running its rows, and the Hub."""
