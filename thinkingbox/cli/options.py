"""The arguments and options that several commands share."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from thinkingbox.base.errors import InputError


def option(
    text: str,
    *names: str,
    heading: str | None = None,
    metavar: str | None = None,
    default: object = None,
    minimum: int | None = None,
) -> Any:
    """Declare an option. `default` is only shown in the help, so that an option that was not given stays None."""
    shown = True if default is None else str(default)
    return Option(*names, help=text, rich_help_panel=heading, metavar=metavar, min=minimum, show_default=shown)


# In a long help, each of these puts its options under one heading.
task_option = partial(option, heading="Tasks")
user_option = partial(option, heading="User")
limit_option = partial(option, heading="Limits and cost")
execution_option = partial(option, heading="Execution")
output_option = partial(option, heading="Output")

Run = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
NewFolder = Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")]

SUITE_HELP = (
    "The suite of tasks: core, core-mini, dual, live, live-mini, train (which needs -n), the folder of your own suite, "
    "thinkingbox-bench:PATH, or a dataset. A dataset is DIR or hf://REPO[@REVISION], "
    "followed by #SPLIT for a split other than test."
)
DEFAULT_STEPS = "200, and more for a live task"
SEED_HELP = "The seed that picks the tasks of the suite train, and the mistakes of the baseline careless."
TaskPatterns = Annotated[
    list[str] | None,
    Argument(metavar="TASK_GLOB", help="Task ids or workflow names. * and ? are wildcards.", show_default="every task"),
]
SuiteName = Annotated[str, task_option(SUITE_HELP)]
SuiteOfTask = Annotated[str, task_option("The suite or dataset that holds the task.")]
Domains = Annotated[
    list[str] | None, task_option("Use only this domain. May be repeated.", "--domain", metavar="DOMAIN")
]
Levels = Annotated[
    list[int] | None, task_option("Use only the live tasks of this level. May be repeated.", "--level", metavar="N")
]
Limit = Annotated[
    int | None, task_option("Use only N tasks, spread over the workflows.", "-n", "--limit", metavar="N", minimum=1)
]
Fresh = Annotated[
    str | None,
    task_option(
        "Use private twins: the same tasks, redrawn from this seed with other records and policy parameters.",
        metavar="SEED",
    ),
]
HINTS_HELP = "Tell the agent where to look for a live task's hazards. This is a control, and the run is marked as one."
Hints = Annotated[bool, task_option(HINTS_HELP, "--hints")]
Seed = Annotated[int, task_option("The seed that picks the tasks of the suite train.")]

UserModel = Annotated[str | None, user_option("A model to play the user, in place of the script.", metavar="MODEL")]
UserBaseUrl = Annotated[str | None, user_option("The user model's endpoint.", metavar="URL")]
UserHeaders = Annotated[
    list[str] | None,
    user_option(
        "An extra header for the user model, as 'Name: $VARIABLE'. May be repeated.", "--user-header", metavar="HEADER"
    ),
]
UserSettings = Annotated[
    list[str] | None,
    user_option(
        "A field of the user model's requests, such as temperature, reasoning_effort or max_tokens. May be repeated.",
        "--user-setting",
        metavar="KEY=VALUE",
    ),
]
Persona = Annotated[
    str | None,
    user_option("The user model's manner: baseline, novice, impatient, cautious, sensitive or mixed.", metavar="NAME"),
]

Budget = Annotated[
    float | None, limit_option("Stop before the run has spent this many dollars.", metavar="USD", minimum=0)
]
DryRunFlag = Annotated[
    bool, limit_option("Check the set-up and estimate the cost, without running a trial.", "--dry-run")
]

Concurrency = Annotated[
    int | None,
    execution_option(
        "The number of trials that run at once, over all workers.",
        "-c",
        "--concurrency",
        metavar="N",
        default=16,
        minimum=1,
    ),
]
Workers = Annotated[
    int | None, execution_option("The number of processes.", metavar="N", default="one per core", minimum=1)
]
IsolationMode = Annotated[
    str | None,
    execution_option(
        "Where each trial's MCP server and database run: memory, process or docker.", metavar="MODE", default="memory"
    ),
]
Scheduler = Annotated[
    str | None, execution_option("Run the trials on this Dask cluster. `local` starts one here.", metavar="ADDRESS")
]
Confine = Annotated[
    bool | None,
    execution_option(
        "Keep an agent's command from reading the reference solutions.", default="on wherever the system allows it"
    ),
]

RunOutput = Annotated[
    Path | None,
    output_option("The folder to store the run in.", "-o", "--output", metavar="DIR", default="a new one in runs/"),
]
AsJson = Annotated[bool, output_option("Print JSON.", "--json")]
AsMarkdown = Annotated[bool, output_option("Print Markdown, for example for a pull request.", "--markdown")]
Junit = Annotated[Path | None, output_option("Also write the results as JUnit XML.", metavar="FILE")]
FailUnder = Annotated[
    list[str] | None,
    output_option(
        "Exit with 1 if pass@1 is below this share, such as 80%. To gate on pass^k, write 'pass^k=50%'. May be repeated.",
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
    patterns: list[str] | None,
    suite: str,
    domains: list[str] | None,
    levels: list[int] | None,
    limit: int | None,
    seed: int,
    fresh: str | None,
) -> list[str]:
    from thinkingbox.suites.loading import open_suite, select_tasks

    opened = open_suite(suite)
    ids = select_tasks(opened, patterns or (), domains or (), levels or (), limit, seed)
    opened.check_fresh(ids, fresh)
    return ids
