"""`thinkingbox ci`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context

from thinkingbox.base.errors import InputError, flag_for_option
from thinkingbox.base.terminal.output import print_result
from thinkingbox.cli.options import option

_DEFAULT_TRIALS = 5
_SET_BY_THE_WORKFLOW = (
    "suite",
    "name",
    "output",
    "resume",
    "dry_run",
    "fail_under",
    "stop_on_fail",
    "precision",
    "against",
)


def ci(
    context: Context,
    suite: Annotated[Path, Argument(metavar="SUITE", help="Your suite's folder.")],
    eval_options: Annotated[
        list[str] | None,
        Argument(
            metavar="EVAL",
            help=f"After --, the options of eval that name your agent. -k is {_DEFAULT_TRIALS} unless given.",
        ),
    ] = None,
    secrets: Annotated[
        list[str] | None,
        option(
            "A secret of the repository that the run needs as a variable. May be repeated.", "--secret", metavar="NAME"
        ),
    ] = None,
    install: Annotated[
        str | None,
        option("What pip installs to get thinkingbox.", metavar="REQUIREMENT", default="where it came from here"),
    ] = None,
    branch: Annotated[
        str | None, option("The branch whose runs are kept as baselines.", metavar="NAME", default="the default branch")
    ] = None,
) -> None:
    """Write a GitHub Actions workflow that gates pull requests on your suite.

    Run it in the root of your repository.

    Examples:
      thinkingbox ci shop -- --agent agent.py:agent
      thinkingbox ci shop --secret DB_PASSWORD -- -m openai/NAME -k 10
    """
    from thinkingbox.base.atomic_write import write_file
    from thinkingbox.integrations.github_actions.readiness import require_runnable
    from thinkingbox.integrations.github_actions.requirement import installed_requirement
    from thinkingbox.integrations.github_actions.workflow import WORKFLOW_FILE, workflow_text
    from thinkingbox.runner.plan.git_state import default_branch
    from thinkingbox.suites.loading import manifest_in

    options = list(eval_options or [])
    given = _parse_eval_options(context, options)
    if given["trials"] is None:
        options += ["-k", str(_DEFAULT_TRIALS)]
    manifest = manifest_in(suite)
    variables = [*_key_variables(given), *(secrets or [])]
    text = workflow_text(
        suite=_path_in_repository(suite),
        branch=branch or default_branch(Path()),
        requirement=install or installed_requirement(),
        options=options,
        secrets=variables,
    )
    if WORKFLOW_FILE.exists():
        raise InputError(f"{WORKFLOW_FILE} exists. Edit it, or delete it to start again.")
    require_runnable(manifest, given, variables)
    write_file(WORKFLOW_FILE, text.encode())
    print_result(
        f"Wrote {WORKFLOW_FILE}. Before you commit it:",
        "  Add the keys that your agent needs to the repository's secrets, as in: gh secret set OPENAI_API_KEY",
        "  If your suite names a server's URL, add a step that starts that server. A comment marks the place.",
    )


def _parse_eval_options(context: Context, options: list[str]) -> dict[str, Any]:
    """Parse the options as `eval` will, so that a mistake shows now and not in CI."""
    from thinkingbox.reports.analysis.task_regressions import are_enough_trials, trials_for
    from thinkingbox.runner.options import AGENT_OPTIONS

    commands: Any = context.find_root().command
    given: dict[str, Any] = commands.commands["eval"].make_context("eval", list(options)).params
    for name in _SET_BY_THE_WORKFLOW:
        if given[name]:
            raise InputError(
                f"Leave out {flag_for_option(name)}: the workflow decides how its runs are made and gated."
            )
    if not any(given[name] for name in ("agent", *AGENT_OPTIONS)):
        raise InputError("Name your agent after --, as in: thinkingbox ci SUITE -- --agent agent.py:agent")
    if given["trials"] and not are_enough_trials(given["trials"], given["trials"]):
        raise InputError(
            f"-k {given['trials']} cannot tell a task's regression from chance. Use {trials_for(1)} or more."
        )
    return given


def _key_variables(given: dict[str, Any]) -> list[str]:
    """Return the variable that holds the key of each model that the options name."""
    from thinkingbox.models.providers.catalog import PROVIDERS

    providers = [(given[role] or "").partition("/")[0] for role in ("model", "user_model", "judge_model")]
    return [PROVIDERS[name].key_variable for name in providers if name in PROVIDERS]


def _path_in_repository(suite: Path) -> str:
    from thinkingbox.runner.plan.git_state import git_output

    if git_output(Path(), "rev-parse", "--show-prefix"):
        raise InputError("Run this in the root of the repository, since the workflow's commands run there.")
    if not suite.resolve().is_relative_to(Path.cwd()):
        raise InputError(f"{suite} is outside the repository, so CI would not have it.")
    return suite.resolve().relative_to(Path.cwd()).as_posix()
