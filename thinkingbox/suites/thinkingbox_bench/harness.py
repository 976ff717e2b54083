"""The conventions of Microsoft's harness. Its prompts are parsed from the user's own copy, which is never imported."""

import ast
import subprocess
from pathlib import Path
from typing import Any

from thinkingbox.base.records.conventions import REPEATED, Conventions, ModelConventions, Prompt, UserPrompt
from thinkingbox.base.records.serialization import Json
from thinkingbox.suites.thinkingbox_bench.checkout import reading

_USER_FILE = Path("common", "user_simulated_answer.py")
_JUDGE_FILE = Path("common", "judge.py")
_LOCATE = "from importlib.util import find_spec; print(*find_spec('thinkingbox').submodule_search_locations)"
_ON_OPENAI = {"temperature": 1.0, "parallel_tool_calls": False}
_AGENT = ModelConventions(
    settings={
        "chat": _ON_OPENAI,
        "responses": _ON_OPENAI,
        "messages": {"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}},
    },
    sets_strict=False,
    closes_schemas=True,
    marks_errors=False,
    nudges=False,
)
_AT_A_LIMIT = "Trials failed at a limit of ours on steps, time or cost, and it has none."
_AT_A_BAD_TURN = "Trials failed at a turn that was cut off, withheld or unreadable, where it would have gone on."
_AT_A_BAD_CALL = "Calls of an unknown tool, or with unreadable arguments, were refused in our words."
_DEPARTURES_WHEN = {
    **dict.fromkeys(["step_limit", "timeout", "cost_limit"], _AT_A_LIMIT),
    **dict.fromkeys(["output_limit", "content_filter", "malformed_call"], _AT_A_BAD_TURN),
    **dict.fromkeys(["invented_tool", "invalid_arguments"], _AT_A_BAD_CALL),
    REPEATED: "Trials that ended in an error were run again, which it does only on request.",
}


def conventions_of(root: Path, python: str) -> Conventions:
    package = _package(root, python)
    return Conventions(
        models={"agent": _AGENT, "user": _at_temperature(0.3), "judge": _at_temperature(0.0)},
        user_prompt=_user_prompt(package / _USER_FILE) if package else None,
        judge_prompt=_judge_prompt(package / _JUDGE_FILE) if package else None,
        reports_pass_power=True,
        departures_when=_DEPARTURES_WHEN,
    )


def _at_temperature(temperature: float) -> ModelConventions:
    return ModelConventions(settings={wire: {"temperature": temperature} for wire in ("chat", "responses", "messages")})


def _package(root: Path, python: str) -> Path | None:
    """Find Microsoft's `thinkingbox` package in the servers' environment, or else in a clone beside the checkout."""
    installed = subprocess.run(
        [python, "-I", "-c", _LOCATE], capture_output=True, text=True, check=False
    ).stdout.strip()
    places = [Path(installed)] if installed else []
    places.append(root.parent / "thinkingbox" / "thinkingbox")
    return next((place for place in places if (place / _USER_FILE).is_file()), None)


def _user_prompt(file: Path) -> UserPrompt:
    with reading(file):
        found = _literals(file)
        prompt = UserPrompt(
            system=found["SYSTEM_PROMPT"],
            template=found["USER_PROMPT"],
            escapes=found["replacements"],
            when_silent=found["_clean_response_content"],
        )
        prompt.template.format(transcript="", user_context="", last_assistant_message="")
    return prompt


def _judge_prompt(file: Path) -> Prompt:
    with reading(file):
        found = _literals(file)
        prompt = Prompt(
            system=found["SYSTEM_TEXT_YESNO"], template=found["USER_TEXT_YESNO"], escapes={"<": "&lt;", ">": "&gt;"}
        )
        prompt.template.format(message="", question="")
    return prompt


def _literals(file: Path) -> Json:
    """Return a file's constant strings and dicts by name, and the text of each function's `return x or "text"`."""
    found: dict[str, Any] = {}
    for node in ast.walk(ast.parse(file.read_bytes())):
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant(str(text))):
                found[name] = text
            case ast.Assign([ast.Name(name)], ast.Dict(keys, values)) if _are_constants([*keys, *values]):
                found[name] = ast.literal_eval(node.value)
            case ast.FunctionDef(name, body=[*_, ast.Return(ast.BoolOp(ast.Or(), [_, ast.Constant(str(text))]))]):
                found[name] = text
    return found


def _are_constants(nodes: list[ast.expr | None]) -> bool:
    return all(isinstance(node, ast.Constant) for node in nodes)
