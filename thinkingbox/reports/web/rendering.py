"""Renders the templates. A page embeds its own style and script, and may load or run nothing else."""

import base64
import hashlib
import json
import re
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import jinja2
from markupsafe import Markup

from thinkingbox.base.terminal.output import escape_controls, format_count, format_dollars
from thinkingbox.reports.analysis.public_names import public_agent, public_name
from thinkingbox.reports.analysis.served_models import with_port
from thinkingbox.reports.text import (
    comparison,
    comparison_tasks,
    diagnosis,
    factors,
    hazards,
    leaderboard,
    metrics,
    number_formats,
    right_answers,
    summary,
    timelines,
    verdicts,
)
from thinkingbox.reports.text.blocks import ReportTable
from thinkingbox.reports.text.run_labels import git_label
from thinkingbox.reports.web import call_text, charts, urls


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context).encode(errors="replace").decode()


def _show_control_characters(value: Any) -> Any:
    """Make visible the characters that would hide or reorder text. Jinja's escaping deals only with markup."""
    return escape_controls(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _indented(text: str) -> str:
    try:
        return json.dumps(json.loads(text), ensure_ascii=False, indent=2)
    except (ValueError, RecursionError):
        return text


def _host_of(address: str | None) -> str | None:
    """Return the host of an http or https address, or None for any other text.

    An agent chooses the address, and a browser reads a backslash or a control character otherwise than Python does.
    """
    if not address or not address.isprintable() or "\\" in address or not re.match("(?i)https?://", address):
        return None
    try:
        return urlsplit(address).hostname
    except ValueError:
        return None


def _csp_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        finalize=_show_control_characters,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style, script = ((files(__package__) / name).read_text(encoding="utf-8") for name in ("style.css", "viewer.js"))
    environment.filters |= {
        "literal": call_text.literal,
        "argument_pieces": call_text.argument_pieces,
        "git_label": git_label,
        "host": _host_of,
        "indented": _indented,
        "spaced": lambda name: name.replace("_", " "),
        "number": "{:,}".format,
        "percent": "{:.1%}".format,
        "public": public_name,
        "public_agent": public_agent,
        "counted": format_count,
        "interval_key": metrics.interval_key,
        "dollars": format_dollars,
        "with_port": with_port,
    }
    environment.tests["table"] = lambda block: isinstance(block, ReportTable)
    environment.globals |= {
        "style": Markup(style),
        "script": Markup(script),
        "content_security_policy": f"default-src 'none'; style-src {_csp_hash(style)}; script-src {_csp_hash(script)}; "
        "connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'",
        "urls": urls,
        "charts": charts,
        "comparison_text": comparison,
        "comparison_tasks": comparison_tasks,
        "diagnosis": diagnosis,
        "factors": factors,
        "hazards": hazards,
        "timelines": timelines,
        "formats": number_formats,
        "metrics": metrics,
        "leaderboard_text": leaderboard,
        "right_answers": right_answers,
        "verdicts": verdicts,
        "summary_text": summary,
    }
    return environment
