"""The arguments and options that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from thinkingbox.base.errors import InputError

# The headings of options in a long help.
TASKS, USER, LIMITS, EXECUTION, OUTPUT = "Tasks", "User", "Limits and cost", "Execution", "Output"


def option(
    text: str,
    *names: str,
    heading: str | None = None,
    metavar: str | None = None,
    default: object = None,
    minimum: int | None = None,
) -> Any:
    """Declare an option. `default` is only shown in the help, so a command can still tell that the option was not given."""
    shown = True if default is None else str(default)
    return Option(*names, help=text, rich_help_panel=heading, metavar=metavar, min=minimum, show_default=shown)


def _user_option(text: str, *names: str, metavar: str) -> Any:
    return option(text, *names, heading=USER, metavar=metavar)


Run = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
NewFolder = Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")]

SUITE_HELP = (
    "The suite of tasks: core, dual, train (which needs -n), the folder of your own suite, thinkingbox-bench:PATH, or a "
    "dataset. A dataset is DIR or hf://REPO[@REVISION], followed by #SPLIT for a split other than test."
)
SEED_HELP = "The seed that picks the tasks of the suite train, and the mistakes of the baseline careless."
TaskPatterns = Annotated[
    list[str] | None,
    Argument(metavar="TASK_GLOB", help="Task ids or workflow names. * and ? are wildcards.", show_default="every task"),
]
SuiteName = Annotated[str, option(SUITE_HELP, heading=TASKS)]
SuiteOfTask = Annotated[str, option("The suite or dataset that holds the task.", heading=TASKS)]
Domains = Annotated[
    list[str] | None, option("Use only this domain. May be repeated.", "--domain", heading=TASKS, metavar="DOMAIN")
]
Limit = Annotated[
    int | None,
    option("Use only N tasks, spread over the workflows.", "-n", "--limit", heading=TASKS, metavar="N", minimum=1),
]
Fresh = Annotated[
    str | None,
    option(
        "Use private twins: the same tasks, redrawn from this seed with other records and policy parameters.",
        heading=TASKS,
        metavar="SEED",
    ),
]
Seed = Annotated[int, option("The seed that picks the tasks of the suite train.", heading=TASKS)]

UserModel = Annotated[str | None, _user_option("A model to play the user, in place of the script.", metavar="MODEL")]
UserBaseUrl = Annotated[str | None, _user_option("The user model's endpoint.", metavar="URL")]
UserHeaders = Annotated[
    list[str] | None,
    _user_option(
        "An extra header for the user model, as 'Name: $VARIABLE'. May be repeated.", "--user-header", metavar="HEADER"
    ),
]
UserSettings = Annotated[
    list[str] | None,
    _user_option(
        "A field of the user model's requests, such as temperature, reasoning_effort or max_tokens. May be repeated.",
        "--user-setting",
        metavar="KEY=VALUE",
    ),
]
Persona = Annotated[
    str | None,
    _user_option("The user model's manner: baseline, novice, impatient, cautious, sensitive or mixed.", metavar="NAME"),
]

Budget = Annotated[
    float | None, option("Stop before the run has spent this many dollars.", heading=LIMITS, metavar="USD", minimum=0)
]
DryRunFlag = Annotated[
    bool, option("Check the set-up and estimate the cost, without running a trial.", "--dry-run", heading=LIMITS)
]

Concurrency = Annotated[
    int | None,
    option(
        "The number of trials that run at once, over all workers.",
        "-c",
        "--concurrency",
        heading=EXECUTION,
        metavar="N",
        default=16,
        minimum=1,
    ),
]
Workers = Annotated[
    int | None, option("The number of processes.", heading=EXECUTION, metavar="N", default="one per core", minimum=1)
]
IsolationMode = Annotated[
    str | None,
    option(
        "Where each trial's MCP server and database run: memory, process or docker.",
        heading=EXECUTION,
        metavar="MODE",
        default="memory",
    ),
]
Scheduler = Annotated[
    str | None,
    option("Run the trials on this Dask cluster. `local` starts one here.", heading=EXECUTION, metavar="ADDRESS"),
]
Confine = Annotated[
    bool | None,
    option(
        "Keep an agent's command from reading the reference solutions.",
        heading=EXECUTION,
        default="on wherever the system allows it",
    ),
]

RunOutput = Annotated[
    Path | None,
    option(
        "The folder to store the run in.", "-o", "--output", heading=OUTPUT, metavar="DIR", default="a new one in runs/"
    ),
]
AsJson = Annotated[bool, option("Print JSON.", "--json", heading=OUTPUT)]
AsMarkdown = Annotated[bool, option("Print Markdown, for example for a pull request.", "--markdown", heading=OUTPUT)]
Junit = Annotated[Path | None, option("Also write the results as JUnit XML.", heading=OUTPUT, metavar="FILE")]
FailUnder = Annotated[
    list[str] | None,
    option(
        "Exit with 1 if pass@1 is below this share, such as 80%. To gate on pass^k, write 'pass^k=50%'. May be repeated.",
        heading=OUTPUT,
        metavar="[METRIC=]SHARE",
    ),
]


def parse_settings(texts: list[str] | None, flag: str) -> dict[str, Any] | None:
    """Parse each KEY=VALUE of a flag. A value is JSON if it can be read as JSON, and text otherwise."""
    settings = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"{flag} takes KEY=VALUE, such as {flag} top_p=0.9.")
        try:
            settings[name.strip()] = json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
        except (ValueError, RecursionError):
            if value.lstrip().startswith(("{", "[")):
                raise InputError(f"The value of {flag} {name} looks like JSON, but is not valid.") from None
            settings[name.strip()] = value
    return settings or None


def select_task_ids(
    patterns: list[str] | None, suite: str, domains: list[str] | None, limit: int | None, seed: int, fresh: str | None
) -> list[str]:
    from thinkingbox.suites.loading import open_suite, select_tasks

    opened = open_suite(suite)
    ids = select_tasks(opened, patterns or (), domains or (), limit, seed)
    opened.check_fresh(ids, fresh)
    return ids
