"""`thinkingbox eval` as a function."""

from pathlib import Path
from typing import Unpack

from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.analysis.results import Results
from thinkingbox.reports.analysis.summary import Summary, summarise
from thinkingbox.runner.options import AgentOption, Options, read_options
from thinkingbox.runner.plan.resume import require_this_release
from thinkingbox.runner.run import conduct


def evaluate(agent: AgentOption = None, **options: Unpack[Options]) -> Summary:
    """Run an agent on the tasks, store the run, and return its summary. It works inside a running loop too.

    `agent` is a function that takes a session, a name such as `module:function`, or a baseline. Leave it out for
    `model=`, `agent_command=` or `agent_image=`. The options are the flags of `eval`. Bad input raises `InputError`.
    """

    def how_to_resume(folder: Path, raise_budget: bool) -> str:
        cluster = f", scheduler={options['scheduler']!r}" if options.get("scheduler") else ""
        return f"evaluate({'agent, ' * callable(agent)}resume={str(folder)!r}{cluster}{', budget=...' * raise_budget})"

    given = read_options(options)
    if "resume" in given:
        require_this_release(Path(given["resume"]))
    with RunStore.open(conduct(agent, given, how_to_resume)) as store:
        return summarise(Results(store))
