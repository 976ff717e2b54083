"""Writes the dataset card. `datasets` and the Hub find the configs through its header."""

import json
from collections.abc import Mapping

from thinkingbox.base.records.serialization import Json
from thinkingbox.suites.dataset import layout, rows

_CARD = """\
---
{identity}
language: {languages}
task_categories: ["text-generation"]
tags: {tags}
configs:
{configs}
---

# {name}

Stateful business tasks for tool-using agents. An agent serves a simulated user through tools over a private SQLite
database, and is graded on what it leaves there. {provenance}

| Split | Tasks | Use |
|---|--:|---|
{splits}

Domains: {domains}.

`{canary}`

## Running it

The rows are what runs, so an edited or filtered copy runs as it is. They are only data: the tools and checks that they
name come from the `thinkingbox` package, installed with its extra `dataset`.

```sh
thinkingbox eval --suite FOLDER --trials 20 -m openai/NAME   # or --suite hf://OWNER/NAME
thinkingbox validate --suite FOLDER                          # after an edit
```

An agent may see a task's opening, its clock, its policy's instructions and the tools, and nothing else of the row.

## Columns
{columns}
## Limits

The default user is scripted and gives all its facts at once. Replies are checked for amounts and ids, never for
meaning. This is an independent implementation of the method in Microsoft's ThinkingBox, with other tasks, so the scores
are not comparable.
"""
_TAGS = ["agents", "tool-use", "benchmark", "mcp", "reinforcement-learning"]
_GENERATED = """Every business, policy and person in them is invented. A language model
wrote the programs that generate the tasks, and each expected state is computed by running the policy as code."""
_TYPED = "They were exported from a suite's task files, and each expected state is\nwhat the file's steps leave."
_TRAIN = "Training. Its records and policy parameters differ from those of `test`, and it has no held-out workflow or hazard."


def card(sizes: Mapping[str, int], domains: list[Json], origin: str, own_name: str = "") -> str:
    """Return the card. For a user's own suite, `own_name`, it claims no licence and does not say that the data is invented."""
    configs = {
        "default": (layout.TASKS, list(sizes), rows.TASK_COLUMNS),
        "policies": (layout.POLICIES, list(sizes), rows.POLICY_COLUMNS),
        "domains": (layout.DOMAINS, [layout.TEST], rows.DOMAIN_COLUMNS),
    }
    header, columns = [], []
    for name, (folder, splits, described) in configs.items():
        header += [f"- config_name: {name}", "  data_files:"]
        header += [f"  - split: {split}\n    path: {folder}/{split}-*" for split in splits]
        columns += ["", f"| In `{name}` | |", "|---|---|"]
        columns += [f"| `{column}` | {text} |" for column, (_, text) in described.items()]
    uses = {layout.TEST: f"Evaluation only. {origin}", layout.TRAIN: _TRAIN}
    return _CARD.format(
        identity=f"pretty_name: {json.dumps(own_name)}" if own_name else "pretty_name: thinkingbox\nlicense: mit",
        tags=json.dumps(_TAGS if own_name else [*_TAGS, "synthetic"]),
        name=own_name or "thinkingbox",
        provenance=_TYPED if own_name else _GENERATED,
        languages=json.dumps(sorted({domain["language"] for domain in domains})),
        configs="\n".join(header),
        splits="\n".join(f"| `{split}` | {size:,} | {uses[split]} |" for split, size in sizes.items()),
        domains=", ".join(domain["domain"] for domain in domains),
        canary=layout.CANARY,
        columns="\n".join([*columns, ""]),
    )
