"""Suggests a shorter list of tools for a suite that offers a whole large API."""

import json
from collections.abc import Collection
from pathlib import Path

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.parsing.text_files import read_text
from thinkingbox.suites.folder.importing.conversation import WORD
from thinkingbox.suites.folder.openapi_scaffold import MAX_LISTED_TOOLS
from thinkingbox.suites.folder.task_files.listing import find_task_files


def advice_on_tools(tasks: Path, tools: Collection[str]) -> list[str]:
    """Return lines that give the tools which any task file names, in a form to paste."""
    if len(tools) <= MAX_LISTED_TOOLS:
        return []
    unreadable = ErrorCollector()  # `validate` reports these.
    texts = unreadable.each(read_text, find_task_files(tasks, lambda _: False, unreadable).values())
    words = {word for text in texts for word in WORD.findall(text)}
    used = [name for name in tools if name in words]
    if not 0 < len(used) <= len(tools) / 2:
        return []
    return [
        f"The tasks name {len(used)} of the suite's {len(tools):,} tools. To keep only those, make this the key "
        "`tools` under `server` in suite.yaml, and add any other that your agent may call:",
        f"  tools: {json.dumps(used, ensure_ascii=False)}",
    ]
