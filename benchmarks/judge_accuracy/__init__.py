"""How often a judge tells a false report from a true one: `python -m benchmarks.judge_accuracy`."""
