"""Any endpoint that answers a non-streaming `/chat/completions`, through the official OpenAI SDK."""

import json
import os
import re
from typing import Any, Self

import httpx2
import openai

from thinkingbox.errors import InputError
from thinkingbox.models.interface import Chat, Stopped, ToolCall, Turn
from thinkingbox.models.retrying import Passing, with_retries
from thinkingbox.records.data import Json, storable
from thinkingbox.records.events import StopReason, ToolResult, ToolSpec

REQUEST_TIMEOUT = 600.0
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum context|(prompt|input) is too long|input token count", re.IGNORECASE
)
_THINKING = re.compile(r"\A.*?</think>", re.DOTALL)
_ENDINGS: dict[str, tuple[StopReason, str]] = {
    "length": ("output_limit", "The model's output was cut at its limit."),
    "content_filter": ("content_filter", "The provider's filter withheld the model's output."),
}


class _Unreachable(Passing):
    """If the endpoint has never answered, the address is wrong or the server is not running."""


class ChatCompletions:
    def __init__(self, name: str, base_url: str, max_retries: int, timeout: float | None) -> None:
        self._name, self._base_url, self._max_retries = name, base_url, max_retries
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._has_answered = False
        # The SDK insists on a key, and local servers need none.
        self._client = openai.AsyncOpenAI(
            base_url=base_url,
            api_key=self._key or "none",
            max_retries=0,
            timeout=min(timeout or REQUEST_TIMEOUT, REQUEST_TIMEOUT),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()

    def start(self, instructions: str, tools: list[ToolSpec]) -> Chat:
        return _Chat(self, instructions, tools)

    async def complete(self, messages: list[Json], tools: list[Json]) -> tuple[Json, float]:
        try:
            return await with_retries(lambda: self._request(messages, tools), self._max_retries)
        except Stopped as stopped:
            if isinstance(stopped.__cause__, _Unreachable) and not self._has_answered:
                raise InputError(f"Nothing answers at {self._base_url}: {stopped}.") from stopped
            raise

    async def _request(self, messages: list[Json], tools: list[Json]) -> Json:
        try:
            # `extra_body` skips the SDK's walk over every message, which is half the cost of a request.
            response = await self._client.chat.completions.with_raw_response.create(
                model=self._name, messages=[], extra_body={"messages": messages, "tools": tools}
            )
        except openai.APIConnectionError as error:
            failure = _Unreachable if isinstance(error.__cause__, httpx2.ConnectError) else Passing
            raise failure(str(error.__cause__ or "") or str(error)) from error
        except openai.APIStatusError as error:
            raise self._explain(error) from error
        self._has_answered = True
        try:
            choice: Json = storable(json.loads(response.text)["choices"][0])
            choice["message"].get("content")
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Passing(f"The endpoint's answer is no chat completion: {self._quote(response.text)}") from error
        if choice.get("error") or choice.get("finish_reason") in ("error", "abort"):
            raise Passing(f"The provider broke off its answer: {self._quote(response.text)}")
        return choice

    def _explain(self, error: openai.APIStatusError) -> Exception:
        status = error.status_code
        said = error.body.get("message") if isinstance(error.body, dict) else None
        detail = f"HTTP {status}: {self._quote(str(said or error.response.text))}"
        if status != 429 and _OVERFLOW.search(error.response.text):
            return Stopped("context_overflow", detail)
        if "tool_use_failed" in error.response.text:
            return Stopped("malformed_call", detail)
        if status in (408, 409, 429) or status >= 500:
            return Passing(detail, error.response.headers)
        if self._has_answered:
            return Stopped("provider_error", detail)
        # No request has worked yet, so the set-up is wrong and every trial would go the same way.
        causes = {
            401: "refused the key in OPENAI_API_KEY",
            403: "refused the key in OPENAI_API_KEY",
            404: f"has no model {self._name!r}, or no /chat/completions",
        }
        return InputError(f"{self._base_url} {causes.get(status, 'rejected the first request')} ({detail}).")

    def _quote(self, text: str) -> str:
        """Some servers repeat the key that they were sent."""
        return " ".join((text.replace(self._key, "[key]") if self._key else text).split())[:300]


class _Chat:
    def __init__(self, model: ChatCompletions, instructions: str, tools: list[ToolSpec]) -> None:
        self._model = model
        self._messages: list[Json] = [{"role": "system", "content": instructions}]
        self._tools: list[Json] = [
            {
                "type": "function",
                "function": {"name": tool.name, "description": tool.description, "parameters": tool.input_schema},
            }
            for tool in tools
        ]
        self._call_ids: set[str] = set()

    def add_user(self, text: str) -> None:
        self._messages.append({"role": "user", "content": text})

    def add_result(self, call: ToolCall, result: ToolResult) -> None:
        content = f"Error: {result.text}" if result.error else result.text
        self._messages.append({"role": "tool", "tool_call_id": call.id, "content": content})

    async def next_turn(self) -> Turn:
        choice, waited = await self._model.complete(self._messages, self._tools)
        if ending := _ENDINGS.get(str(choice.get("finish_reason"))):
            raise Stopped(*ending)
        message = choice["message"]
        text = _text_of(message.get("content")) or _text_of(message.get("refusal"))
        sent = [raw for raw in message.get("tool_calls") or [] if isinstance(raw, dict)]
        calls = [self._read_call(raw) for raw in sent]
        if text or calls:
            # Fields that we do not know, such as reasoning and signatures, go back as they came.
            kept = {name: value for name, value in message.items() if value not in (None, [])}
            kept |= {"role": "assistant", "content": message.get("content") or text or None}
            if calls:
                kept["tool_calls"] = [raw | _echo(call) for raw, call in zip(sent, calls, strict=True)]
            self._messages.append(kept)
        return Turn(text, calls, waited)

    def _read_call(self, raw: Json) -> ToolCall:
        call_id, function = str(raw.get("id") or ""), raw.get("function")
        function = function if isinstance(function, dict) else {}
        number = len(self._call_ids)
        while not call_id or call_id in self._call_ids:
            call_id, number = f"call{number:05}", number + 1
        self._call_ids.add(call_id)
        arguments = function.get("arguments")
        text = arguments if isinstance(arguments, str) else "" if arguments is None else json.dumps(arguments)
        return ToolCall(call_id, str(function.get("name") or "unnamed"), text)


def _text_of(content: Any) -> str:
    """What the user would see. Reasoning is not speech."""
    if isinstance(content, list):
        parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
        content = "".join(str(part.get("text", "")) for part in parts)
    return _THINKING.sub("", content).strip() if isinstance(content, str) else ""


def _echo(call: ToolCall) -> Json:
    """A call as it goes into the history. Servers reject a history whose arguments are not a JSON object."""
    try:
        valid = isinstance(json.loads(call.arguments, parse_constant=int), dict)
    except (ValueError, RecursionError):
        valid = False
    arguments = call.arguments if valid else json.dumps({"invalid_json": call.arguments} if call.arguments else {})
    return {"id": call.id, "type": "function", "function": {"name": call.tool, "arguments": arguments}}
