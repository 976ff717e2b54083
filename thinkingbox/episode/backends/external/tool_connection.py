"""The interface of a connection to an external server's tools, over MCP or to a REST API."""

import re
from collections.abc import Mapping
from typing import Protocol

from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.mcp.client.server_requests import FillForm
from thinkingbox.episode.mcp.client.tool_listing import ListedTool

SHORTEST_SECRET_IN_AN_ERROR = 4
SHORTEST_SECRET_IN_A_PROMPT = 16
"""Shorter values are not redacted from a prompt, because one may be an ordinary word that the agent needs."""
_CREDENTIAL_HEADER = re.compile(r"auth|token|key|secret|cookie|session", re.IGNORECASE)
_SCOPE_HEADER = re.compile(r"(x-)?(tenant|org|organi[sz]ation|account|workspace|project)(-id)?", re.IGNORECASE)


class ToolConnection(Protocol):
    """Lists and calls a server's tools. An outage raises `ServerError`."""

    warnings: set[str]
    instructions: str
    listed: dict[str, ListedTool]

    async def tools(self) -> list[ToolSpec]: ...

    async def call(
        self, tool: str, arguments: Json, seconds: float | None = None, fill_form: FillForm | None = None
    ) -> ToolResult: ...


def credentials_in(headers: Mapping[str, str], variables: Mapping[str, str]) -> dict[str, str]:
    """Return the credentials in the headers, each without a first word such as `Bearer`.

    One is named by its variable, or by its header if it is typed into the suite. A tenant's id is none: the agent
    may need it as an argument.
    """
    headers = {name: value for name, value in headers.items() if not _SCOPE_HEADER.fullmatch(name)}
    used = {name: value for name, value in variables.items() if any(value.strip() in each for each in headers.values())}
    found = {name: value.split()[-1] for name, value in used.items() if value.strip()}
    for name, value in headers.items():
        if not _CREDENTIAL_HEADER.search(name):
            continue
        for label, typed in _values_of(name, value).items():
            if typed.strip() and not any(each in typed for each in found.values()):
                found[label] = typed.split()[-1]
    return found


def _values_of(header: str, value: str) -> dict[str, str]:
    """Return the header's value by its name, or each cookie's value by the cookie's name."""
    if header.lower() != "cookie":
        return {header: value}
    cookies = (cookie.strip().partition("=") for cookie in value.split(";"))
    return {name: content for name, _, content in cookies}


def without_secrets(text: str, secrets: Mapping[str, str], shortest: int) -> str:
    """Return the text with `${NAME}` in place of each variable's value that has at least `shortest` characters."""
    for name, value in sorted(secrets.items(), key=lambda item: -len(item[1])):
        if len(value) >= shortest:
            text = text.replace(value, f"${{{name}}}")
    return text
