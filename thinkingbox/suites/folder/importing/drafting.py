"""Makes a draft task of one conversation, and lists what is left for its reviewer to do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.error_lists import MergeableError
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.date_placeholders import with_placeholders_escaped
from thinkingbox.base.records.serialization import Json
from thinkingbox.suites.folder.importing.agent_run import Rehearse, differences, run_agent
from thinkingbox.suites.folder.importing.conversation import ATTACHMENT, Call, Conversation, leaves, result_text
from thinkingbox.suites.folder.importing.dates import RecordedDates
from thinkingbox.suites.folder.importing.idle_writes import changes_anything, idle_write_note
from thinkingbox.suites.folder.importing.missing_values import RowCompleter
from thinkingbox.suites.folder.importing.privacy import holds_removed_secret, personal_data_in, without_secrets
from thinkingbox.suites.folder.importing.proposed_rows import Proposal, propose_rows
from thinkingbox.suites.folder.importing.repeated_writes import repeated_write_notes
from thinkingbox.suites.folder.importing.row_finder import RowFinder
from thinkingbox.suites.folder.importing.stated_amounts import stated_amounts
from thinkingbox.suites.folder.importing.stated_answers import stated_answers
from thinkingbox.suites.folder.importing.tool_mapping import Adjustments, problems_of, with_suites_tools
from thinkingbox.suites.folder.importing.trial_run import TrialRun, task_of, try_calls
from thinkingbox.suites.folder.importing.user_words import agreed_before_writing, brief_of
from thinkingbox.suites.folder.importing.verbs import action_of
from thinkingbox.suites.folder.task_files.playback.expected_state import NO_CHANGE
from thinkingbox.suites.folder.toolsets.interface import Toolset

NOTHING_CHANGES = (
    "The steps change nothing, so an agent that does nothing passes. Add `says` or `calls` if that is wrong."
)
_SQL = re.compile(r"\s*(?:(?P<read>select)|insert|update|delete|replace)\s", re.IGNORECASE)
_LONGEST_REFUSAL = 200


@dataclass(frozen=True)
class Draft:
    conversation: Conversation
    """The conversation with no secrets, and with the suite's names for its tools."""
    content: Json
    to_do: list[str]
    main_tool: str
    """The tool of the last write, or else of the last call."""
    agents_run: Conversation | None
    """What the user's own agent did, if the steps are from that."""


@dataclass(frozen=True)
class _Answer:
    """A draft's steps, and the conversation that they come from."""

    conversation: Conversation
    steps: list[Json]
    writes: Sequence[Call]
    is_sound: bool
    """Whether every step did what it seems meant to do. Otherwise nobody knows yet what the steps should change."""
    to_do: list[str]


class Drafter:
    def __init__(self, toolset: Toolset, adjustments: Adjustments, rehearse: Rehearse | None) -> None:
        self._toolset, self._adjustments, self._rehearse = toolset, adjustments, rehearse
        self._tools = toolset.tools
        self._row_finder = RowFinder(toolset)
        self._completer = RowCompleter(self._row_finder.tables)

    def draft(self, recorded: Conversation) -> Draft:
        conversation = with_suites_tools(without_secrets(recorded), self._tools, self._adjustments)
        brief = brief_of(conversation)
        dates = RecordedDates.of(conversation.time, self._toolset)
        calls = [call for call in conversation.calls if not call.failed]
        writes, proposal, run = self._find_rows(calls, dates)
        start = _without_empty({"now": dates.now, **dates.as_written({"rows": proposal.rows, "brief": brief})})
        answer = self._recorded_answer(conversation, writes, run, dates)
        has_agreed = agreed_before_writing(conversation, writes, brief.get("reply", ""))
        conversation, agents_run = answer.conversation, None
        if self._rehearse and run.problems:
            answer.to_do.append("Your agent was not run because of this, so the steps are the recorded ones.")
        elif self._rehearse:
            answer = self._agents_answer(self._rehearse, start, answer)
            agents_run = answer.conversation
        content = _content(start, answer)
        if has_agreed and answer.writes and answer.writes[0].tool in self._tools:
            content["calls"] = [{"tool": answer.writes[0].tool, "after": {"user_says": brief["reply"]}}]
        to_do = [
            *proposal.notes,
            *answer.to_do,
            dates.note_on([content.get(key) for key in ("rows", "brief", "steps")]),
            *_notes_on_content(content, [conversation, answer.conversation]),
        ]
        main_calls = answer.writes or [call for call in answer.conversation.calls if not call.failed]
        main_tool = main_calls[-1].tool if main_calls else ""
        return Draft(conversation, content, list(dict.fromkeys(filter(None, to_do))), main_tool, agents_run)

    def _recorded_answer(
        self, conversation: Conversation, writes: Sequence[Call], run: TrialRun, dates: RecordedDates
    ) -> _Answer:
        calls = [call for call in conversation.calls if not call.failed]
        refused_then_too = {place for place, text in run.refusals.items() if _repeats(calls[place], text)}
        conversation = _with_failures(conversation, [calls[place] for place in refused_then_too])
        places = [place for place in range(len(calls)) if place not in refused_then_too]
        steps = [_step(calls, place, run) for place in places] or [{"say": _last_words(conversation)}]
        idle = [
            calls[place].tool
            for place, effects in run.effects.items()
            if self._is_named_as_a_write(calls[place]) and not changes_anything(effects)
        ]
        is_sound = not (idle or run.problems or run.refusals.keys() & places)
        to_do = [*run.problems, *self._notes_on_steps(calls, places, run), *map(idle_write_note, idle)]
        to_do += repeated_write_notes([call for call in conversation.calls if call in writes])
        return _Answer(conversation, dates.as_written(steps), writes, is_sound, to_do)

    def _agents_answer(self, rehearse: Rehearse, start: Json, recorded: _Answer) -> _Answer:
        place = recorded.conversation.place
        try:
            run = run_agent(task_of(start, self._toolset), self._toolset, rehearse, place.file)
        except MergeableError:  # The columns to ignore belong to the suite, and to no conversation.
            raise
        except InputError as error:
            raise place.error(str(error)) from None
        calls = [call for call in run.conversation.calls if not call.failed]
        idle = [call.tool for call in calls if self._is_named_as_a_write(call) and call not in run.writes]
        meant_writes = [
            call
            for call in recorded.conversation.calls
            if not call.failed and (call in recorded.writes or self._is_named_as_a_write(call))
        ]
        doubts = [*differences(recorded.conversation, meant_writes, run), *map(idle_write_note, idle)]
        doubts += repeated_write_notes(run.writes, recorded=len(meant_writes))
        return _Answer(run.conversation, run.steps, run.writes, not doubts, [*run.to_do, *doubts])

    def _find_rows(self, calls: Sequence[Call], dates: RecordedDates) -> tuple[list[Call], Proposal, TrialRun]:
        """Return the calls that write, the starting rows, and how the calls go from those rows.

        The rows come from the calls that only read, and only trying the calls shows for certain which those are.
        """
        guessed = [call for call in calls if self._seems_to_write(call)]
        first = propose_rows(self._row_finder, calls, guessed, from_writes=False)
        proposal, run = self._try(calls, first, dates)
        writes = [call for place, call in enumerate(calls) if run.effects.get(place, call in guessed)]
        second = propose_rows(self._row_finder, calls, writes, from_writes=bool(run.refusals))
        if second != first:
            proposal, run = self._try(calls, second, dates)
        return writes, proposal, run

    def _try(self, calls: Sequence[Call], found: Proposal, dates: RecordedDates) -> tuple[Proposal, TrialRun]:
        steps = [{"tool": call.tool, "arguments": call.arguments} for call in calls]
        while True:
            proposal = self._completer.completed(found, dates.recorded_at.date() if dates.recorded_at else None)
            content = dates.as_written({"rows": proposal.rows, "steps": steps})
            run = run_sync(try_calls(content | ({"now": dates.now} if dates.now else {}), calls, self._toolset))
            if not self._completer.learn_from(run.problems):
                return proposal, run

    def _seems_to_write(self, call: Call) -> bool:
        """Guess whether a call writes, before it can be tried. An MCP server need not mark the tools that only read."""
        if call.tool in self._tools and not self._tools[call.tool].writes:
            return False
        for _, value in leaves(call.arguments):
            if isinstance(value, str) and (statement := _SQL.match(value)):
                return not statement["read"]
        return action_of(call.tool) != "read"

    def _is_named_as_a_write(self, call: Call) -> bool:
        return action_of(call.tool) is not None and self._seems_to_write(call)

    def _notes_on_steps(self, calls: Sequence[Call], places: Sequence[int], run: TrialRun) -> Iterator[str]:
        for number, place in enumerate(places, 1):
            problems = list(problems_of(calls[place], self._tools))
            yield from problems
            if place in run.refusals and not problems:
                yield f"Step {number}, {calls[place].tool}, fails on this suite: {run.refusals[place][:_LONGEST_REFUSAL]}"


def _content(start: Json, answer: _Answer) -> Json:
    states = stated_amounts(answer.conversation, answer.writes)
    changes_nothing = answer.is_sound and not answer.writes
    says = [] if answer.writes or states else stated_answers(answer.conversation)
    return _without_empty(
        {
            "tags": [NO_CHANGE] if changes_nothing and not states else [],
            **start,
            "steps": answer.steps,
            "states": states,
            "says": list(map(with_placeholders_escaped, says)),
        }
    )


def _without_empty(parts: Json) -> Json:
    return {key: part for key, part in parts.items() if part}


def _step(calls: Sequence[Call], place: int, run: TrialRun) -> Json:
    step = {
        "tool": calls[place].tool,
        "arguments": run.ids.as_written(calls[place].arguments, place),
        "creates": run.ids.created_by(place, [call.arguments for call in calls[place + 1 :]]),
    }
    return _without_empty(step)


def _repeats(call: Call, refusal: str) -> bool:
    """Whether a refusal is what the call got in the recording, many of which do not mark failures."""
    return bool(refusal.strip()) and isinstance(call.result, str) and refusal.strip() in result_text(call.result)


def _with_failures(conversation: Conversation, failed: Sequence[Call]) -> Conversation:
    items = [
        replace(item, failed=True) if isinstance(item, Call) and item in failed else item for item in conversation.items
    ]
    return replace(conversation, items=items)


def _last_words(conversation: Conversation) -> str:
    return next(reversed(conversation.said_by("agent")), "That is done.")


def _notes_on_content(content: Json, shown: Sequence[Conversation]) -> Iterator[str]:
    if "tags" in content and "says" not in content:
        yield NOTHING_CHANGES
    if ATTACHMENT in str(content["brief"]):
        yield f"The user sent a file or an image. Describe it in place of {ATTACHMENT}."
    if parts := [key for key, part in content.items() if holds_removed_secret(part)]:
        yield f"A key or a password was removed from {' and '.join(parts)}. If it is needed, put a test value for [key]."
    comments = [
        [each.said_by("agent"), each.said_by("user"), [call.arguments for call in each.calls]] for each in shown
    ]
    personal = personal_data_in(
        {**{key: content.get(key) for key in ("rows", "brief", "steps", "says")}, "the comments": comments}
    )
    if personal:
        listed = "; ".join(f"{kind} in {', '.join(parts)}" for kind, parts in personal.items())
        yield f"Replace what is personal before you commit the file. It seems to hold {listed}."
