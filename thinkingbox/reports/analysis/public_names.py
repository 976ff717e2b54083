"""Strips local folders and addresses from names, so that a page can be shared."""

import re

from thinkingbox.base.records.plan import AgentSpec

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_ADDRESS = re.compile(r"""\w+://[^\s'"]*""")
_FOLDERS = re.compile(r"""(^|[=/'"])(?:~\w*|\.\.?|[A-Za-z]:)?[/\\].*[/\\]""")


def public_name(name: str) -> str:
    """Return the name of a model, function or command without folders or URLs. A local server may name its model by a path."""
    return _WORD.sub(lambda word: _FOLDERS.sub(r"\1", word[0]), _ADDRESS.sub("[address]", name))


def public_agent(agent: AgentSpec) -> AgentSpec:
    """Return the agent under its public name. An image loses its registry, which may be a private one."""
    name = agent.name.rpartition("/")[2] if agent.kind == "image" else public_name(agent.name)
    model = agent.model and agent.model.model_copy(update={"name": public_name(agent.model.name)})
    return agent.model_copy(update={"name": name, "model": model})


def public_suite(suite: str) -> str:
    return suite if suite.startswith("hf://") else suite.replace("\\", "/").rpartition("/")[2]
