"""Converts tasks to dataset rows and back. Nested values are stored as JSON text, which `datasets` leaves alone."""

import json
from typing import Any

import pyarrow

from thinkingbox.base.records.effects import Shape
from thinkingbox.base.records.serialization import Json, Rows, digest
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.base.token_estimates import TokenLength
from thinkingbox.domain.sandbox.sandbox import Sandbox

_TEXT, _WORDS = pyarrow.string(), pyarrow.list_(pyarrow.string())
_JSON = "JSON. "
_RULE = pyarrow.struct([(name, _TEXT) for name in ("id", "section", "title", "text")])

Columns = dict[str, tuple[Any, str]]
"""Each column's Arrow type, and its description in the dataset card."""

TASK_COLUMNS: Columns = {
    "id": (_TEXT, "Unique in the dataset."),
    "domain": (_TEXT, "The business, and the installed sandbox that serves its tools."),
    "workflow": (_TEXT, "The kind of request."),
    "opening": (_TEXT, "The user's first message."),
    "variant": (_TEXT, "The case within the workflow. It hints at the solution."),
    "tags": (_WORDS, "The traps that the task holds."),
    "held_out": (pyarrow.bool_(), "Whether it has a workflow or a kind of hazard that `train` never draws."),
    "depth": (pyarrow.int64(), "How many of the reference steps write. It is informational only."),
    "prompt_tokens": (pyarrow.int64(), "An estimate of the prompt, with the tools. It is informational only."),
    "completion_tokens": (pyarrow.int64(), "The same for the rest of a reference episode, with its tool results."),
    "now": (_TEXT, "The task's clock, in ISO 8601 with an offset."),
    "brief": (_TEXT, _JSON + "The user's facts, stances, correction and later requests."),
    "policy": (_TEXT, "The id of its row in the config `policies`."),
    "own_rows": (_TEXT, _JSON + "The starting rows that the task is about, by table."),
    "shared_rows": (_TEXT, _JSON + "The rest of the starting state, which other tasks have too."),
    "faults": (_TEXT, _JSON + "The calls that time out once."),
    "steps": (_TEXT, _JSON + "A reference solution."),
    "expected_effects": (_TEXT, _JSON + "Each row that must change, before and after."),
    "checks": (_TEXT, _JSON + "The installed checks that grade it, by name and parameters."),
    "rubrics": (_TEXT, _JSON + "Questions for a judge. Only one that `decides` changes the outcome."),
    "outcome": (_TEXT, "A label for the right result."),
    "deciding_rules": (_TEXT, _JSON + "The rules that decide it, with their outcomes."),
    "flips": (_TEXT, _JSON + "What an agent would do that misread each of those rules."),
    "heard": (_TEXT, _JSON + "Where the user said each fact that the solution uses."),
    "figures": (_WORDS, "The policy parameters that the solution uses."),
    "level": (pyarrow.int64(), "The size of a live task, from 1 up. It is empty for other tasks."),
    "races": (_TEXT, _JSON + "What others change while the agent works on a live task."),
    "hazards": (_TEXT, _JSON + "A live task's hazards, each with its hint, its lead and the steps that deal with it."),
    "twins": (_TEXT, _JSON + "The harmless cases that look like hazards."),
    "other_writes": (_TEXT, _JSON + "The writes of a second right solution of a live task."),
    "outcomes": (_TEXT, _JSON + "The goals and the allowed changes by which a live task is graded."),
    "name": (_TEXT, "The name of the reference solution, if the task has several right answers."),
    "choices": (_TEXT, _JSON + "The option that it takes for each argument that has a list of right values."),
    "ranges": (_TEXT, _JSON + "Its arguments that have a range of right values."),
    "following": (_TEXT, _JSON + "The cells of the expected effects that change with those arguments."),
    "alternatives": (_TEXT, _JSON + "The other right answers, each with its solution, checks and rubrics."),
    "wrong_examples": (_TEXT, _JSON + "Solutions that must fail, which `validate` tries."),
    "truth_decides": (pyarrow.bool_(), "Whether a judge fails a trial for a false claim."),
    "today": (_TEXT, _JSON + "The day that its relative dates were counted from, if it had any."),
    "relative_dates": (_TEXT, _JSON + "What each of those dates became."),
    "sandbox_version": (pyarrow.int64(), "The version of the sandbox that it runs on."),
    "hash": (_TEXT, "The task's hash when it was exported. A row that no longer matches it still runs."),
    "canary": (_TEXT, "On the rows that must not be trained on."),
}
POLICY_COLUMNS: Columns = {
    "id": (_TEXT, "What a task's `policy` names."),
    "domain": (_TEXT, "The business."),
    "instructions": (
        _TEXT,
        "The system prompt, without the clock and the list of the user's tools. It repeats the house rules.",
    ),
    "rules": (pyarrow.list_(_RULE), "The handbook that `search_policy` searches."),
    "terms": (_TEXT, _JSON + "The policy parameters that the rules were written with."),
}
DOMAIN_COLUMNS: Columns = {
    "domain": (_TEXT, "The business."),
    "language": (_TEXT, "The language of its policy and its users."),
    "tools": (
        _TEXT,
        _JSON + "Names, descriptions and schemas. They are informational only: tools are the installed sandbox's code.",
    ),
    "user_tools": (_TEXT, _JSON + "The user's tools, which the agent is told of. Empty unless control is dual."),
    "tables": (_TEXT, _JSON + "How each table's columns are compared."),
}
_UNLESS_LIVE: Json = {"level": None, "races": [], "hazards": [], "twins": [], "other_writes": [], "outcomes": None}
_TYPED_IN_TASK: Json = {
    "alternatives": [],
    "wrong_examples": [],
    "truth_decides": False,
    "today": None,
    "relative_dates": {},
}
_TYPED_IN_SOLUTION: Json = {"name": "", "choices": {}, "ranges": [], "following": []}
"""These two have the columns that only a task file fills, with what they hold for any other task."""
_OPTIONAL = {
    *_UNLESS_LIVE,
    *_TYPED_IN_TASK,
    *_TYPED_IN_SOLUTION,
    "variant",
    "tags",
    "held_out",
    "faults",
    "rubrics",
    "outcome",
    "deciding_rules",
    "flips",
    "heard",
    "figures",
    "language",
    "user_tools",
}
_INFORMATIONAL = {"depth", "prompt_tokens", "completion_tokens", "hash", "canary", "tools"}
_OF_TASK = (
    "id",
    "workflow",
    "variant",
    "tags",
    "held_out",
    "now",
    "brief",
    "faults",
    "races",
    "level",
    "checks",
    "rubrics",
    *_TYPED_IN_TASK,
)
_OF_SOLUTION = (
    "steps",
    "outcome",
    "deciding_rules",
    "flips",
    "heard",
    "figures",
    "hazards",
    "twins",
    "other_writes",
    "outcomes",
    *_TYPED_IN_SOLUTION,
)
_EMPTY = {"variant": "", "tags": []}


def schema_of(columns: Columns) -> Any:
    return pyarrow.schema([(name, kind) for name, (kind, _) in columns.items()])


def required(columns: Columns) -> list[str]:
    return [name for name in columns if name not in _OPTIONAL | _INFORMATIONAL]


def encoded(row: Json, columns: Columns) -> Json:
    return {
        name: json.dumps(row[name], ensure_ascii=False, separators=(",", ":")) if about.startswith(_JSON) else row[name]
        for name, (_, about) in columns.items()
    }


def decoded(row: Json, columns: Columns, *, keep_text: str = "") -> Json:
    """Return a row's known, non-empty cells, with JSON parsed except in `keep_text`. A `ValueError` names the bad column."""
    cells = {name: row[name] for name in columns if row.get(name) is not None}
    if empty := [name for name in required(columns) if name not in cells]:
        raise ValueError(f"{empty[0]} is empty")
    if unexpected := [name for name, cell in cells.items() if columns[name][0] == _TEXT and not isinstance(cell, str)]:
        raise ValueError(f"{unexpected[0]} is not text")
    return {
        name: parsed(name, cell) if columns[name][1].startswith(_JSON) and name != keep_text else cell
        for name, cell in cells.items()
    }


def parsed(column: str, cell: Any) -> Any:
    try:
        return json.loads(cell, parse_constant=int)
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"{column} is not JSON text ({error})") from None


def policy_id(setting: Setting) -> str:
    return f"{setting.sandbox}-{digest([setting.role, setting.terms, [rule.plain() for rule in setting.policy]])[:8]}"


def format_for(task: Task) -> int:
    """Return the earliest dataset format whose readers grade this task rightly."""
    return 2 if task.alternatives or task.solution.ranges or task.needs_judge else 1


def task_row(task: Task, sandbox: Sandbox, canary: str | None, tokens: TokenLength | None) -> Json:
    data: Json = {"held_out": False, "faults": [], "rubrics": []} | task.plain()
    solution: Json = {"outcome": "", "deciding_rules": {}, "flips": [], "heard": [], "figures": []} | data["solution"]
    opening = data["brief"]["opening"].pop("text")  # Stored only once, so that an edit to it takes effect.
    return {
        **_UNLESS_LIVE,
        **_TYPED_IN_TASK,
        **_TYPED_IN_SOLUTION,
        **data,
        **solution,
        "domain": task.domain,
        "opening": opening,
        "depth": task.solution.depth,
        "prompt_tokens": tokens and tokens.prompt,
        "completion_tokens": tokens and tokens.completion,
        "policy": policy_id(task.setting),
        "own_rows": task.rows,
        "shared_rows": task.setting.rows,
        "expected_effects": solution["effects"],
        "sandbox_version": sandbox.version,
        "hash": task.hash,
        "canary": canary,
    }


def policy_row(setting: Setting) -> Json:
    return {
        "id": policy_id(setting),
        "domain": setting.sandbox,
        "instructions": setting.role,
        "rules": [rule.plain() for rule in setting.policy],
        "terms": setting.terms,
    }


def domain_row(sandbox: Sandbox, shapes: dict[str, Shape]) -> Json:
    return {
        "domain": sandbox.name,
        "language": sandbox.language,
        "tools": [spec.model_dump(mode="json") for spec in sandbox.specs],
        "user_tools": [tool.spec.model_dump(mode="json") for tool in sandbox.user_tools.values()],
        "tables": {name: shape.plain() for name, shape in shapes.items()},
    }


def setting_from(domain: Json, policy: Json, shared_rows: Rows) -> Setting:
    return Setting(
        sandbox=domain["domain"],
        role=policy["instructions"],
        terms=policy["terms"],
        policy=policy["rules"],
        shapes=domain["tables"],
        rows=shared_rows,
        user_tools=domain.get("user_tools", []),
        language=domain.get("language", "en"),
    )


def task_from(row: Json, setting: Setting) -> Task:
    data = _EMPTY | {name: row[name] for name in _OF_TASK if name in row}
    brief = row["brief"]
    if not isinstance(brief, dict) or not isinstance(brief.get("opening", {}), dict):
        raise ValueError("brief and its opening must be JSON objects")
    solution = {name: row[name] for name in _OF_SOLUTION if name in row} | {"effects": row["expected_effects"]}
    brief = brief | {"opening": brief.get("opening", {}) | {"text": row["opening"]}}
    return Task.model_validate(
        data | {"brief": brief, "rows": row["own_rows"], "solution": solution, "setting": setting}
    )
