PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# OpenEnv holds mcp below 2, so it has an environment of its own, where the older mcp is tested too.
# It also holds the public MCP server that the tests grade, which needs that mcp.
OPENENV := .venv-openenv/bin
OPENENV_READY := .venv-openenv/.ready
PYTEST := pytest -q -n auto --dist worksteal
# These spend their time on real servers, clusters, browsers, killed processes and simulations.
SYSTEM_TESTS := $(addprefix tests/,agents/test_command_agent.py agents/test_examples.py cli/resident \
	episode/backends/external episode/backends/isolated episode/test_front_ends.py integrations/github_actions \
	reports/analysis/test_simulated.py reports/web/test_browser.py runner/budget runner/dask runner/execute \
	runner/plan/test_resume.py suites/folder/test_rest_suites.py)

.PHONY: eval test test-system test-fast test-openenv test-docker lint validate verify verify-draws verify-grpo benchmark docs

eval: $(READY)
	$(BIN)/thinkingbox eval --trials 20 $(ARGS)

test: $(READY)
	$(BIN)/$(PYTEST) $(addprefix --ignore=,$(SYSTEM_TESTS))

test-system: $(READY)
	$(BIN)/$(PYTEST) $(SYSTEM_TESTS)

# About a minute. It leaves out the files marked `heavy`, which start many processes or build whole suites.
test-fast: $(READY)
	$(BIN)/$(PYTEST) -m 'not heavy and not slow and not real_model and not docker'

# OpenEnv, and each way in which we speak MCP again under mcp 1. The rest reaches mcp only through these.
test-openenv: $(OPENENV_READY)
	$(OPENENV)/$(PYTEST) $(addprefix tests/,integrations/openenv episode/mcp episode/backends episode/test_front_ends.py \
		episode/test_episode.py suites/thinkingbox_bench suites/folder/test_random_ids.py) \
		--ignore=tests/episode/backends/external/database --ignore=tests/episode/backends/external/rest \
		-k 'not a_mistake_names and not a_mistake_is and not outlives and not is_sound'

# Real containers. THINKINGBOX_BASE_IMAGE names an image with Python 3.11, such as python:3.11-slim.
test-docker: $(READY)
	$(BIN)/$(PYTEST) --dist loadfile -rs -m docker -o faulthandler_timeout=1200

lint: $(READY) .venv/typing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

validate: $(READY)
	$(BIN)/thinkingbox validate $(ARGS)

# What CI leaves out: the slow tests, the proof of every task, and larger samples of drawn ones.
# The slow tests install five public MCP servers from PyPI, each in a temporary environment.
verify: $(READY) $(OPENENV_READY)
	$(BIN)/pytest -q -m slow -o faulthandler_timeout=3600
	$(OPENENV)/pytest -q -m slow -o faulthandler_timeout=3600 tests/integrations/openenv
	$(BIN)/thinkingbox validate
	$(BIN)/thinkingbox validate --fresh 1 -n 120
	$(BIN)/thinkingbox validate --suite train -n 100
	$(BIN)/thinkingbox validate --suite dual
	$(BIN)/thinkingbox validate --suite dual --fresh 1
	$(BIN)/thinkingbox validate --suite live
	$(BIN)/thinkingbox validate --suite live --fresh 1 -n 40

# Every twin of five seeds, and 2,500 training tasks. It takes hours on two cores: run it when tasks change.
verify-draws: $(READY)
	for suite in core dual live; do for seed in 1 2 3 4 5; do $(BIN)/thinkingbox validate --suite $$suite --fresh $$seed || exit 1; done; done
	$(BIN)/thinkingbox validate --suite train -n 2000
	$(BIN)/thinkingbox validate --suite train --domain telecom --domain railway -n 500
	$(BIN)/thinkingbox validate --suite train --level 1 --level 3 --level 5 -n 200

# TRL's own GRPO and SFT trainers each take a step on a tiny model. It installs PyTorch, which is several gigabytes.
verify-grpo:
	$(PYTHON) -m venv .venv-grpo
	.venv-grpo/bin/python -m pip install -q -e . 'trl>=1.21,<2' 'datasets>=5.2' pytest hypothesis
	HF_HUB_OFFLINE=1 .venv-grpo/bin/pytest -q tests/integrations/grpo

# Over an hour, on a quiet machine. Each one fails if it misses a target: `make -k benchmark` goes on to the rest.
benchmark: $(addprefix benchmark-,speed trial_cost stream_cost run_scale report_cost play_latency task_files episode_rate)

benchmark-speed benchmark-episode_rate: benchmark-%: $(OPENENV_READY)
	$(OPENENV)/python -m benchmarks.$*

benchmark-%: $(READY)
	$(BIN)/python -m benchmarks.$*

docs: $(READY)
	$(BIN)/python -m thinkingbox.cli.docs_page > docs/cli.md

$(READY): pyproject.toml constraints.txt $(wildcard docker/*.Dockerfile)
	@$(PYTHON) -c 'import sys; sys.exit("thinkingbox needs Python 3.11 or later: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[dev]'
	$(BIN)/python -m compileall -q thinkingbox sandboxes tasks checks
	touch $@

$(OPENENV_READY): pyproject.toml constraints-openenv.txt $(wildcard docker/*.Dockerfile)
	$(PYTHON) -m venv .venv-openenv
	$(OPENENV)/python -m pip install -q -c constraints-openenv.txt -e '.[dev,all]' mcp-server-sqlite
	touch $@

# OpenEnv's source alone, for mypy.
.venv/typing: $(READY) constraints-openenv.txt
	rm -rf $@
	$(BIN)/python -m pip install -q --no-deps --no-compile --target $@ -c constraints-openenv.txt openenv
