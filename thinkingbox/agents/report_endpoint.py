"""The HTTP endpoint at which a command reports its usage and its trace."""

import json
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from thinkingbox.agents.self_report import Report, SelfReport

_MAX_BYTES = 10_000


class ReportEndpoint:
    """An ASGI app that takes the arguments of `Session.report` as a JSON object."""

    def __init__(self, reports: SelfReport) -> None:
        self._reports = reports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self._answer(Request(scope, receive))
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        if request.method != "POST":
            return PlainTextResponse("Send a report with POST.", HTTPStatus.METHOD_NOT_ALLOWED, {"Allow": "POST"})
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MAX_BYTES:
                refusal = f"A report may have up to {_MAX_BYTES:,} bytes."
                return PlainTextResponse(refusal, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        try:
            fields = json.loads(body)
        except (ValueError, RecursionError):
            return PlainTextResponse("A report must be a JSON object.", HTTPStatus.BAD_REQUEST)
        try:
            self._reports.add(Report.read(fields))
        except ValueError as error:
            return PlainTextResponse(str(error), HTTPStatus.BAD_REQUEST)
        return Response(status_code=HTTPStatus.NO_CONTENT)
