"""Every model setting that the docs show is sent to a stand-in that keeps to its provider's rules."""

import re
import shlex
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support.attempts import kiosk_task
from tests.support.endpoint import says
from tests.support.request_rules import CLAUDES, anthropic_objection, enforce, openai_objection

ROOT = Path(__file__).parents[3]
TEXT = "\n".join(page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]).replace("\\\n", "")
ROLES = {
    "-m": ("--base-url", {"-M", "--temperature", "--reasoning-effort", "--max-tokens"}),
    "--user-model": ("--user-base-url", {"--user-setting"}),
    "--judge-model": ("--judge-base-url", {"--judge-setting"}),
}
CURRENT = [model for model, rules in CLAUDES.items() if rules.thinks_unasked]


def examples():
    """Yield each model of each command, with its settings. NAME stands for any current model."""
    for command in re.findall(r"thinkingbox eval [^`\n]*", TEXT):
        pairs = list(pairwise(shlex.split(command, comments=True)))
        for flag, model in pairs:
            provider, _, name = model.partition("/")
            if flag in ROLES and provider in ("anthropic", "openai"):
                settings = tuple(word for pair in pairs if pair[0] in ROLES[flag][1] for word in pair)
                for real in CURRENT if model == "anthropic/NAME" else [name.replace("NAME", "gpt-5.5")]:
                    yield flag, f"{provider}/{real}", settings
    # An example that names no model must suit any. Those for other servers have no published rules to be held to.
    for settings in re.findall(r"`(-M (?!KEY|skip_special_tokens)[^`]*=[^`]*)`", TEXT):
        for model in [f"anthropic/{CURRENT[0]}", "openai/gpt-5.5"]:
            yield "-m", model, tuple(shlex.split(settings))


EXAMPLES = sorted(set(examples()))


def test_the_docs_examples_are_found():
    assert any("--reasoning-effort" in settings for _, _, settings in EXAMPLES)
    assert any("-M" in settings for _, _, settings in EXAMPLES)


@pytest.mark.parametrize(("flag", "model", "settings"), EXAMPLES, ids="".join)
def test_the_provider_takes_the_example(cli, endpoint, flag, model, settings):
    provider, _, name = model.partition("/")
    endpoint.answer = lambda request: says("YES")
    refused = enforce(
        endpoint, openai_objection if provider == "openai" else lambda sent: anthropic_objection(sent, name)
    )
    agent = () if flag == "-m" else ("--agent", "reference")
    task = (kiosk_task().id, "--domain", "kiosk", "-k", 1, "--max-steps", 4)
    cli("eval", *task, *agent, flag, model, ROLES[flag][0], endpoint.url, *settings)
    assert endpoint.requests and refused == []
