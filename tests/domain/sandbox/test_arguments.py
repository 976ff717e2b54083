import pytest

from tests.support.attempts import Plain
from thinkingbox import SyncEpisode
from thinkingbox.suites.installed.catalog import all_domains


@pytest.fixture(scope="module")
def episode():
    with SyncEpisode(Plain().task) as running:
        yield running


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("pay", {"member_id": "M"}, "cents: Field required"),
        ("pay", {"member_id": "M", "cent": 5}, "Did you mean 'cents'?"),
        ("pay", {"member_id": "M", "cents": "$5"}, "valid integer"),
        ("pay", {"member_id": "M", "cents": True}, "not true or false"),
        ("pay", {"member_id": "M", "cents": 10**400}, "too large"),
        ("pay", {"member_id": "M", "cents": "9" * 30}, "too large"),
        ("pay", {"member_id": "M", "cents": float("nan")}, "cents"),
        ("pay", {"member_id": "M", "cents": 5}, "Such ids look like MEM-123456"),
        ("pay", '{"member_id": ', "one JSON object"),
        ("pay", "[1, 2]", "one JSON object"),
        ("pay", '{"a":' * 5000 + "1" + "}" * 5000, "one JSON object"),
        ("edit_pass", {"pass_id": "P", "status": "gone"}, "'live', 'refunded' or 'refused'"),
        ("edit_pass", {"pass_id": "P", "expires_on": "03/04/2027"}, "ISO 8601"),
        ("edit_pass", {"pass_id": "P", "expires_on": 0}, "ISO 8601"),
        ("edit_pass", {"pass_id": "P", "zones": "north"}, "JSON array"),
        ("edit_pass", {"pass_id": "P", "memo": "a\0b"}, "plain text"),
        ("get_pass", {"pass_id": "\ud83d"}, "No pass has the id"),
        ("get_passes", {}, "Did you mean 'get_pass'?"),
        ("", None, "Unknown tool"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_wrong_arguments_get_an_error_that_the_agent_can_act_on(episode, tool, arguments, words):
    result = episode.call(tool, arguments)
    assert result.error and words in result.text
    assert not episode.ended and not episode.events[-1].effects
    assert episode.events[-1].model_dump_json()


def test_a_list_sent_as_text_and_a_null_for_an_optional_argument_are_understood(episode):
    result = episode.call("edit_pass", {"pass_id": f" {Plain().pass_id} ", "zones": '["east"]', "memo": None})
    assert '"zones":["east"]' in result.text


def test_every_schema_is_flat_and_portable():
    def keywords(schema):
        parts = [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]
        assert isinstance(schema["type"], str)
        return set(schema).union(*map(keywords, parts))

    portable = {"type", "properties", "required", "items", "enum", "description", "default", "format", "pattern"}
    bounds = {"minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength"}
    for domain in all_domains():
        for tool in domain.sandbox.tools.values():
            assert keywords(tool.spec.input_schema) <= portable | bounds, tool.spec.name
