"""What the viewer's routes share: their responses, and the reading of an address."""

from contextlib import suppress

from fastapi.responses import HTMLResponse

from thinkingbox.base.errors import InputError
from thinkingbox.reports.web.rendering import render

HEADERS = {"Cache-Control": "no-store", "X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff"}


def html_page(template: str, status: int = 200, **context: object) -> HTMLResponse:
    return HTMLResponse(render(template, **context), status, HEADERS)


def whole_number(text: str, what: str) -> int:
    with suppress(ValueError):
        return int(text)
    raise InputError(f"The {what} must be a number, not {text!r}.")
