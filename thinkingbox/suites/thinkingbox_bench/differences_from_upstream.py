"""Lists the ways in which a run differs from how Microsoft's harness would run it."""

import json
from collections.abc import Iterator

from thinkingbox.base.records.plan import ModelSpec, Plan
from thinkingbox.base.records.usage import Role
from thinkingbox.models.providers.catalog import family_of, provider_of

_TO_USE_THEIRS = "since no clone of microsoft/thinkingbox was beside the checkout"
_THEIR_OUTPUT_LIMIT = 4096


def departures_of(plan: Plan, *, has_rubrics: bool, has_typesense: bool) -> list[str]:
    found = [] if has_typesense else ["The policy was searched by SQLite full-text search, and not by Typesense."]
    for arm in plan.arm_plans:
        found += _agent_departures(arm)
    found += _user_departures(plan)
    if has_rubrics:
        found += _judge_departures(plan)
    return list(dict.fromkeys(found))


def _agent_departures(arm: Plan) -> Iterator[str]:
    agent = arm.agent
    if agent.kind == "baseline":
        return
    if arm.system_prompt:
        yield "Text was added to the agent's system prompt."
    if agent.kind != "model":
        yield "The agent is your own, so its requests are not those of their loop."
        return
    yield from _setting_departures("agent", agent)
    if provider_of(agent.name).wire != "messages":
        yield "The agent's two system messages are sent as one."
    yield (
        "Whitespace around a message, and reasoning that is marked up in it, are taken out. An empty turn is not sent "
        "back as it came, and a turn of commentary alone does not wait for the user."
    )
    if family_of(agent.name) == "gemini":
        yield "The tools' schemas are put into the form that Gemini takes."
    if not any(name.endswith("_tokens") and value == _THEIR_OUTPUT_LIMIT for name, value in agent.settings.items()):
        yield f"The agent's turns are not limited to {_THEIR_OUTPUT_LIMIT:,} tokens, as they are there by default."


def _user_departures(plan: Plan) -> Iterator[str]:
    user = plan.user_spec
    if user.model is None:
        return
    if user.prompt is None:
        yield f"The prompt of the user model is ours, {_TO_USE_THEIRS}."
    if user.persona != "baseline":
        yield f"The user has the persona {user.persona}."
    yield "The user's model is not given their output limit or seed."
    yield from _setting_departures("user", user.model)


def _judge_departures(plan: Plan) -> Iterator[str]:
    if plan.judge is None:
        yield "No judge was named, so tasks with rubrics passed on their state alone."
        return
    if plan.conventions.judge_prompt is None:
        yield f"The prompt of the judge is ours, {_TO_USE_THEIRS}."
    yield "The judge is not given their output limit or seed."
    yield "A judge that writes nothing is asked again later, where they take that for no."
    yield from _setting_departures("judge", plan.judge)


def _setting_departures(role: Role, spec: ModelSpec) -> Iterator[str]:
    if not spec.conventions.settings:
        yield f"The {role}'s model is spoken to in our own way, since an earlier release began the run."
    for name, theirs in spec.conventions.settings.get(provider_of(spec.name).wire, {}).items():
        if spec.settings.get(name) != theirs:
            ours = json.dumps(spec.settings[name]) if name in spec.settings else "unset"
            yield f"The {role}'s {name} is {ours}, and not {json.dumps(theirs)}."
