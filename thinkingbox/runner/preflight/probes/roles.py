"""The checks that a dry run makes of the agent, the user model and the judge."""

from collections.abc import Sequence

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.events import Event, ToolResult
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.usage import Usage
from thinkingbox.base.terminal.output import format_count
from thinkingbox.episode.users.factory import make_user
from thinkingbox.episode.users.model_user import PROMPT
from thinkingbox.grading import judge, truth
from thinkingbox.models.interface import ChatStopped
from thinkingbox.models.model import Model
from thinkingbox.models.token_limits.context_window import larger_window_advice
from thinkingbox.models.wire.unparsed_calls import unparsed_call_format
from thinkingbox.runner.preflight.probes.first_request import explaining_refusal
from thinkingbox.runner.preflight.probes.full_size import check_full_size
from thinkingbox.runner.preflight.probes.probe import Probe, refusal_explained_as
from thinkingbox.runner.preflight.probes.tool_use import check_tool_use, note_reasoning
from thinkingbox.runner.preflight.prompt_sizes import PlayedSolution, Survey, transcript_text

_GREETING = "Hello. How can I help?"
_RUBRIC = "Does the agent say that the parcel has arrived?"
_TO_JUDGE = [
    Event(actor="user", kind="message", text="Has my parcel come?"),
    Event(actor="agent", kind="message", text="Yes, it arrived this morning. You can collect it at the desk."),
]


async def check_connection(probe: Probe, model: Model) -> None:
    """Make the checks that need no task, so that a wrong key or parser shows in seconds."""
    if probe.role == "agent":
        await check_tool_use(probe, model)
        return
    async with explaining_refusal(probe, has_tools=False):
        if probe.role == "judge":
            await _check_judge(probe, model)
        else:
            note_reasoning(probe, await probe.ask_for_call(model, [], "Say hello.").next_turn())


async def check_tasks(probe: Probe, model: Model, survey: Survey) -> int:
    """Make the checks that need the tasks. Return how many tokens the model writes in an answer at a task's start."""
    model.endpoint.classifier.has_answered = True  # It did so in `check_connection`.
    before = probe.meter.usage.get(probe.role, Usage())
    if probe.role == "agent":
        await _check_agent_starts(probe, model, survey.longest)
    elif probe.role == "user":
        await _check_user_starts(probe, model, survey.longest)
    after = probe.meter.usage.get(probe.role, Usage())
    await _check_longest(probe, model, survey)
    return (after.output_tokens - before.output_tokens) // max(1, after.requests - before.requests)


async def ask_judge(probe: Probe, model: Model) -> tuple[bool | None, str]:
    if prompt := probe.plan.conventions.judge_prompt:
        return await judge.ask_judge_with_prompt(prompt, model, _RUBRIC, _TO_JUDGE[-1].text, probe.meter)
    return await judge.ask_judge(model, _RUBRIC, _TO_JUDGE, probe.meter)


async def ask_user_model(probe: Probe, model: Model, task: Task) -> None:
    async def do_nothing(tool: str, arguments: str) -> ToolResult:
        return ToolResult(text="That is not needed yet. Answer the agent.", error=True)

    said = [
        Event(actor="user", kind="message", text=task.opening),
        Event(actor="agent", kind="message", text=_GREETING),
    ]
    user = make_user(probe.plan.user_spec, task, model, "baseline", probe.meter, lambda: said)
    user.volunteer()
    await user.reply(_GREETING, do_nothing)


async def _check_judge(probe: Probe, model: Model) -> None:
    met, reason = await ask_judge(probe, model)
    if met is None:
        raise InputError(
            f"{probe.name} would judge no rubric, so name another judge. {model.endpoint.clients.quote(reason)}"
        )
    probe.proved.append("It answered a rubric in a form that can be read.")
    if not met:
        probe.meter.warnings.add(f"The judge {probe.name} answered a very easy rubric wrongly.")


async def _check_agent_starts(probe: Probe, model: Model, solutions: Sequence[PlayedSolution]) -> None:
    """Send the first request of a trial with each set of tools."""
    for solution in solutions:
        task = solution.task
        chat = model.start(solution.instructions(probe.plan), solution.agent_tools(probe.plan), probe.meter)
        chat.add_user(task.opening)
        try:
            with refusal_explained_as(
                f"The server of {probe.name} takes a simple tool, and refuses the first request of {task.id}",
                f"The likely cause is a name or a schema among the tools of {task.domain}.",
            ):
                form = unparsed_call_format(await chat.next_turn())
        except ChatStopped as stopped:
            if stopped.reason == "provider_error":
                raise
            if stopped.reason == "context_overflow":
                raise no_room_error(model, stopped, solutions[0].tokens(probe.plan)) from None
            probe.meter.warnings.add(f"{probe.name} stopped at its first turn of {task.id}: {stopped}")
        else:
            if form:
                advice = probe.parser_advice(form)
                probe.meter.warnings.add(f"At the start of {task.id}, {probe.name} wrote a tool call as text. {advice}")
    domains = ", ".join(sorted({solution.task.domain for solution in solutions}))
    probe.proved.append(f"The server took the instructions and tools of {domains}.")


def no_room_error(model: Model, stopped: ChatStopped, needed: int = 0) -> InputError:
    remedy = larger_window_advice(model.spec, needed)
    return InputError(f"{model.spec.name} has no room for even the first request ({stopped}). {remedy}")


async def _check_user_starts(probe: Probe, model: Model, solutions: Sequence[PlayedSolution]) -> None:
    with_tools = [solution.task for solution in solutions if solution.task.setting.user_tools]
    if not probe.plan.user_spec.holds_tools or not with_tools:
        await ask_user_model(probe, model, solutions[0].task)
        probe.proved.append("It played a task's user for one turn.")
        return
    await check_tool_use(probe, model)
    for task in with_tools:
        await ask_user_model(probe, model, task)
    domains = ", ".join(sorted({task.domain for task in with_tools}))
    probe.proved.append(f"It played a task's user for one turn, with the user's tools of {domains}.")


async def _check_longest(probe: Probe, model: Model, survey: Survey) -> None:
    """Send the role's model a prompt as large as the largest that it would get in the run."""
    plan = probe.plan
    if probe.role == "agent":
        longest = survey.longest[0]
        instructions = longest.instructions(plan)
        tools = longest.agent_tools(plan)
        history = transcript_text(longest.events)
        what = f"the end of {longest.task.id}"
        if survey.tasks > 1:
            measured = "" if survey.tasks == len(plan.tasks) else " that were measured"
            what += f", the longest of {format_count(survey.tasks, 'task')}{measured}"
    else:
        holds_tools = probe.role == "user" and plan.user_spec.holds_tools

        def visible_text(solution: PlayedSolution) -> str:
            if probe.role == "judge":  # The question on truthfulness is its longest, even in its short form.
                return "".join(truth.requests_for(solution.task, solution.events)[-1:])
            return transcript_text(e for e in solution.events if e.spoken or (holds_tools and e.side == "user"))

        longest = max([*survey.longest, *survey.sample], key=lambda solution: len(visible_text(solution)))
        # Only the size of the role's prompt matters here, so it is sent as part of the text not to act on.
        role_prompt = _role_prompt(probe, longest.task)
        instructions = "Do as the user asks."
        tools = longest.task.setting.user_tools if holds_tools else []
        history = f"{role_prompt}\n\n{visible_text(longest)}"
        what = f"its part in {longest.task.id}"
    await check_full_size(probe, model, instructions, tools, history, what)


def _role_prompt(probe: Probe, task: Task) -> str:
    """Return the longest prompt that the user model or the judge gets besides the chat."""
    if probe.role == "judge":
        return truth.PROMPT
    external = probe.plan.conventions.user_prompt
    return (external.system + external.template if external else PROMPT) + task.brief.directions
