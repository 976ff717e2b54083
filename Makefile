PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: eval test lint validate verify verify-draws benchmark docs

eval: $(READY)
	$(BIN)/thinkingbox eval --trials 20 $(ARGS)

test: $(READY)
	$(BIN)/pytest -q -n auto --dist worksteal $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

validate: $(READY)
	$(BIN)/thinkingbox validate $(ARGS)

# What CI leaves out: the benchmark, 2,000 trials that are killed five times, and larger samples of drawn tasks.
verify: benchmark
	$(BIN)/pytest -q -m slow -o faulthandler_timeout=3600
	$(BIN)/thinkingbox validate --fresh 1 -n 120
	$(BIN)/thinkingbox validate --suite train -n 100

# Every twin of five seeds, and 2,000 training tasks. It takes over an hour on two cores: run it when tasks change.
verify-draws: $(READY)
	for seed in 1 2 3 4 5; do $(BIN)/thinkingbox validate --fresh $$seed || exit 1; done
	$(BIN)/thinkingbox validate --suite train -n 2000

benchmark: $(READY)
	$(BIN)/python benchmarks/trial_cost.py

docs: $(READY)
	$(BIN)/python -m thinkingbox.cli.reference > docs/cli.md

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("thinkingbox needs Python 3.11 or later: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[dev]'
	touch $@
