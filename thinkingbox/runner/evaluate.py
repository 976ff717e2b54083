"""`thinkingbox eval` as a Python function."""

from pathlib import Path
from typing import Unpack

from thinkingbox.base.garbage_collection import rare_collections
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.analysis.results import RunResults
from thinkingbox.reports.analysis.summary import Summary, summarise
from thinkingbox.runner.launch import start_or_resume
from thinkingbox.runner.options import AgentOption, Options, read_options
from thinkingbox.runner.plan.resume import require_this_release


def evaluate(agent: AgentOption = None, **options: Unpack[Options]) -> Summary:
    """Run an agent on the tasks, store the run, and return its summary. It works inside a running loop too.

    `agent` is a function that takes a session, a name such as `module:function`, or a baseline. Leave it out for
    `model=`, `agent_command=` or `agent_image=`. The options are the flags of `eval`. Bad input raises `InputError`.
    """

    def resume_hint(folder: Path, raise_budget: bool) -> str:
        arguments = ["agent"] if callable(agent) else []
        arguments.append(f"resume={str(folder)!r}")
        if options.get("scheduler"):
            arguments.append(f"scheduler={options['scheduler']!r}")
        if raise_budget:
            arguments.append("budget=...")
        return f"evaluate({', '.join(arguments)})"

    given = read_options(options)
    if "resume" in given:
        require_this_release(Path(given["resume"]))
    with rare_collections(), RunStore.open(start_or_resume(agent, given, resume_hint)) as store:
        return summarise(RunResults(store))
