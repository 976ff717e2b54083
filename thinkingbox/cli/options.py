"""Options that several verbs share."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from thinkingbox.base.errors import InputError

Patterns = Annotated[
    list[str] | None,
    Argument(metavar="TASK_GLOB", help="Task ids or workflow names; * and ? match.", show_default=False),
]
SUITES = (
    "core; dual; train, which needs -n; the folder of your own suite; thinkingbox-bench:PATH; "
    "or a dataset, as DIR or hf://REPO[@REVISION], with #SPLIT for another than test."
)
Suite = Annotated[str, Option(help=SUITES)]
SuiteOfTask = Annotated[str, Option(help="The suite or dataset that holds the task.")]
Fresh = Annotated[str | None, Option(metavar="SEED", help="Use private twins of the tasks, drawn from this seed.")]
Seed = Annotated[int, Option(help="Picks the tasks of the suite train, and the slips of the careless baseline.")]
Domains = Annotated[list[str] | None, Option("--domain", help="Only this domain. May be repeated.")]
Limit = Annotated[int | None, Option("-n", "--limit", min=1, help="Only this many tasks, spread over workflows.")]
Workers = Annotated[int | None, Option(min=1, help="Processes to use.", show_default="all cores")]
Isolated = Annotated[
    str | None,
    Option(
        metavar="memory|process|docker",
        help="Where each trial's MCP server and database run.  [default: memory]",
        show_default=False,
    ),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the trials on this Dask cluster; or local, to start one here.")
]
Confine = Annotated[
    bool | None,
    Option(help="Hide the answers from a command.  [default: wherever the system allows it]", show_default=False),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
AsMarkdown = Annotated[bool, Option("--markdown", help="Print Markdown, as for a pull request.")]
Junit = Annotated[Path | None, Option(metavar="FILE", help="Also write the results as JUnit XML.")]
FailUnder = Annotated[
    list[str] | None,
    Option(
        metavar="[FIGURE=]SHARE",
        help="Exit with 1 if pass@1 is below this, such as 80%; or all-k, as in all-k=50%. May be repeated.",
    ),
]
UserHeaders = Annotated[
    list[str] | None, Option("--user-header", metavar="HEADER", help="An extra header for it, as 'Name: $VARIABLE'.")
]
UserSettings = Annotated[
    list[str] | None,
    Option(
        "--user-setting",
        metavar="KEY=VALUE",
        help="The user model's temperature, reasoning_effort or max_tokens, or any field as with -M. May be repeated.",
    ),
]
Run = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]


def flag(text: str, *names: str, metavar: str | None = None, default: object = False, least: int | None = None) -> Any:
    """One that is None unless given, so that a verb can tell. `default` is only shown."""
    return Option(
        *names,
        help=text + (f"  [default: {default}]" if default is not False else ""),
        metavar=metavar,
        min=least,
        show_default=False,
    )


def read_settings(texts: list[str] | None, flag_name: str) -> dict[str, Any] | None:
    """Read each KEY=VALUE of a flag. The value is JSON if it can be read as that, and otherwise text."""
    settings = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"{flag_name} takes KEY=VALUE, such as {flag_name} top_p=0.9.")
        try:
            settings[name.strip()] = json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
        except (ValueError, RecursionError):
            if value.lstrip().startswith(("{", "[")):
                raise InputError(f"The value of {flag_name} {name} looks like JSON, and is not valid.") from None
            settings[name.strip()] = value
    return settings or None


def select(
    patterns: list[str] | None, suite: str, domains: list[str] | None, limit: int | None, seed: int, fresh: str | None
) -> list[str]:
    from thinkingbox.suites.loading import open_suite, select_tasks

    opened = open_suite(suite)
    ids = select_tasks(opened, patterns or (), domains or (), limit, seed)
    opened.check_fresh(ids, fresh)
    return ids
