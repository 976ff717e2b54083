"""Recorded calls get the suite's names and arguments."""

from pathlib import Path

import pytest

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, Place
from thinkingbox.suites.folder.importing.tool_mapping import Adjustments, with_suites_tools


@pytest.mark.parametrize(
    ("schema", "kept"),
    [
        ({"type": ["string", "null"]}, {"note": None}),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, {"note": None}),
        ({"type": ["string", "null"], "default": None}, {}),
        ({"type": "string", "description": "Why it was annulled. It cannot be null."}, {}),
    ],
)
def test_null_stays_only_where_the_type_allows_it_and_it_is_not_the_default(schema, kept):
    tool = ToolSpec(name="edit", description="", input_schema={"type": "object", "properties": {"note": schema}})
    recorded = Conversation(Place(Path("chat.json"), 1), [Call("1", "edit", {"note": None})])
    [call] = with_suites_tools(recorded, {"edit": tool}, Adjustments()).calls
    assert call.arguments == kept
