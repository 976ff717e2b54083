"""Tools go to each provider in a form that it takes, and calls come back in the server's form."""

import json
import random

import pytest
from jsonschema import Draft202012Validator

from tests.support import strict
from tests.support.endpoint import calls, says
from tests.support.strict import objections, refusing, talk, tools_in
from tests.support.wires import history
from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.models.interface import ToolCall
from thinkingbox.models.providers.quirks import known_quirks
from thinkingbox.models.tool_schemas.conversion import convert_tools
from thinkingbox.models.tool_schemas.gemini import AS_TEXT

MODELS = {
    "anthropic/claude-opus-5": strict.claude,
    "openrouter/anthropic/claude-opus-5": strict.claude,
    "openai/gpt-5": strict.gpt,
    "openai-compatible/our-deployment": strict.gpt,
    "gemini/gemini-3-pro": strict.gemini,
    "openrouter/google/gemini-3-pro": strict.gemini,
}
FAMILIES = ["anthropic/claude-opus-5", "openai/gpt-5", "gemini/gemini-3-pro"]
TEXT = {"type": "string"}


def tool(name, schema=None, description="Does a thing."):
    return ToolSpec(name=name, description=description, input_schema=schema or {})


def record(**properties):
    return {"type": "object", "properties": properties}


def form_of(model, schema):
    return convert_tools([tool("t", schema)], known_quirks(model)).tools[0]


SEARCH = tool("bin.search", record(**{"$filter": TEXT, "tags": {"type": "array"}}) | {"required": ["$filter"]})
TREE = record(name=TEXT, **{"sub-trees": {"type": "array", "items": {"$ref": "#"}}})
AWKWARD = [
    SEARCH,
    *(tool(name) for name in ("bin_search", "bin/search", "3d", "查询", "订购", "x" * 70, "x" * 71)),
    tool("tree", TREE),
    tool("either", {"oneOf": [record(id=TEXT) | {"required": ["id"]}, record(id={"type": "integer"}, name=TEXT)]}),
    tool("wrapped", {"$ref": "#/$defs/A", "$defs": {"A": {"allOf": [record(a=TEXT), record(b=TEXT)]}}}),
    tool("zod", {"$schema": "http://json-schema.org/draft-07/schema#", **record(a=TEXT, b={"$ref": "#/properties/a"})}),
    tool("draft4", record(n={"type": "number", "minimum": 0, "exclusiveMinimum": True, "required": True})),
    tool("pair", record(at={"type": "array", "items": [TEXT, {"type": "integer"}]}, any=True, odd={"type": "any"})),
    tool("php", {"type": "object", "properties": [], "required": None}),
    tool("choices", record(n={"enum": [1, 2]}, s={"enum": ["", "a", None]}, t={"type": ["array", "string", "null"]})),
    tool("lost", record(a={"$ref": "other.json"}, b={"$ref": "#/$defs/Missing"}) | {"required": ["c"]}),
]


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for name in ("OPENROUTER_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "stand-in")


async def call_and_answer(chat):
    (call,) = (await chat.next_turn()).calls
    chat.add_result(call, ToolResult(text="Found."))
    await chat.next_turn()
    return call


def searching(request):
    """Call the first tool, by the name and the key that the model was shown."""
    name, _, schema = tools_in(request)[0]
    return says("Done.") if len(history(request)) > 1 else calls((name, {schema["required"][0]: "id eq 1"}))


@pytest.mark.parametrize("model", MODELS)
def test_awkward_tools_are_taken_at_once_and_a_call_comes_back_under_the_real_names(endpoint, model):
    endpoint.answer = searching
    refused = refusing(endpoint, lambda request: " ".join(objections(MODELS[model], request)))
    (call,) = talk(endpoint, call_and_answer, model, AWKWARD)
    assert not refused
    assert (call.tool, json.loads(call.arguments)) == ("bin.search", {"$filter": "id eq 1"})
    name, description, schema = tools_in(endpoint.requests[1])[0]
    assert history(endpoint.requests[1])[1] == ("call", (call.id, name, {schema["required"][0]: "id eq 1"}))
    assert name == "bin_search_2" and "bin.search" in description


@pytest.mark.parametrize("rules", [strict.claude, strict.gpt, strict.gemini])
def test_a_gateway_that_hides_the_models_maker_is_known_by_its_refusal(endpoint, wire, rules):
    endpoint.answer = searching
    refused = refusing(endpoint, lambda request: " ".join(objections(rules, request)))
    (call,) = talk(endpoint, call_and_answer, tools=[SEARCH])
    assert json.loads(call.arguments) == {"$filter": "id eq 1"} and len(refused) <= 1


@pytest.mark.parametrize("model", FAMILIES)
def test_the_tools_of_the_built_in_sandboxes_go_out_as_they_are(model):
    for name in plugins.installed("sandbox"):
        tools = list(plugins.load("sandbox", name).specs)
        for served, form in zip(tools, convert_tools(tools, known_quirks(model)).tools, strict=True):
            assert not list(MODELS[model](form.name, form.description, form.parameters))
            if form.parameters:
                assert json.dumps(form.parameters) == json.dumps(served.input_schema)
            assert (form.name, form.description) == (served.name, served.description)


def test_equal_tools_are_converted_once():
    quirks, copies = known_quirks(FAMILIES[0]), [one.model_copy(deep=True) for one in AWKWARD]
    assert convert_tools(AWKWARD, quirks) is convert_tools(copies, quirks)
    assert copies == AWKWARD


@pytest.mark.parametrize("model", FAMILIES)
def test_alternatives_at_the_top_offer_every_property_and_are_told_in_the_description(model):
    either = [record(id=TEXT) | {"required": ["id"]}, record(email=TEXT) | {"required": ["email"]}]
    form = form_of(model, {"oneOf": either})
    assert list(form.parameters["properties"]) == ["id", "email"]
    assert json.dumps({"oneOf": either}) in form.description


def test_a_reference_through_a_renamed_key_still_leads_to_its_schema():
    form = form_of(FAMILIES[0], record(**{"$top": {"type": "integer"}, "skip": {"$ref": "#/properties/$top"}}))
    validator = Draft202012Validator(form.parameters)
    assert validator.is_valid({"skip": 1}) and not validator.is_valid({"skip": "one"})


def test_a_key_whose_alias_cannot_be_read_is_named_in_its_description():
    (part,) = form_of(FAMILIES[0], record(姓名=TEXT)).parameters["properties"].values()
    assert "姓名" in part["description"]


@pytest.mark.parametrize("written", ['{"$filter":  "a"}', '{"$filter": "a", "_x24filter": "b"}', '{"_x24filter": '])
def test_real_names_and_broken_arguments_reach_the_server_as_they_were_written(written):
    call = ToolCall("1", "bin.search", written)
    assert convert_tools([SEARCH], known_quirks(FAMILIES[0])).restore_call(call) == call


def test_gemini_writes_a_tree_and_a_map_as_text():
    form = form_of(FAMILIES[2], TREE | {"properties": TREE["properties"] | {"labels": {"type": "object"}}})
    written = {"name": "{}", "sub_trees": [{"sub_trees": ['{"sub_trees": []}']}], "labels": '{"sub_trees": 1}'}
    real = {"name": "{}", "sub-trees": [{"sub-trees": [{"sub-trees": []}]}], "labels": {"sub_trees": 1}}
    assert json.loads(form.real_arguments(json.dumps(written))) == real


def test_a_line_break_that_gemini_escapes_only_once_is_still_read():
    form = form_of(FAMILIES[2], record(item={"type": "object"}))
    written = json.dumps({"item": '{"comment": "Dear Ann,\nit is done."}'})
    assert json.loads(form.real_arguments(written)) == {"item": {"comment": "Dear Ann,\nit is done."}}


def test_definitions_that_double_at_each_level_are_not_all_written_out_for_gemini():
    levels = {f"L{n}": record(a={"$ref": f"#/$defs/L{n + 1}"}, b={"$ref": f"#/$defs/L{n + 1}"}) for n in range(30)}
    form = form_of(FAMILIES[2], record(top={"$ref": "#/$defs/L0"}) | {"$defs": levels | {"L30": TEXT}})
    assert not list(strict.gemini("t", "", form.parameters)) and len(json.dumps(form.parameters)) < 500_000


def test_a_made_up_name_is_made_legal_in_the_history_alone(endpoint, wire):
    endpoint.script(calls(("functions.pay", {})))
    (call,) = talk(endpoint, call_and_answer, tools=[SEARCH])
    assert (call.tool, history(endpoint.requests[1])[1][1][1]) == ("functions.pay", "functions_pay")


def test_a_description_that_is_refused_as_too_long_goes_on_in_the_parameters(endpoint):
    words = " ".join(f"word{number}" for number in range(400))
    refusal = "Invalid 'tools[0].function.description': string too long. Expected a string with maximum length 1024."
    refusing(endpoint, lambda request: len(tools_in(request)[0][1]) > 1024 and refusal)
    talk(endpoint, lambda chat: chat.next_turn(), tools=[tool("t", record(a=TEXT), words)])
    ((_, description, schema),) = tools_in(endpoint.requests[1])
    assert f"{description.partition(' (')[0]} {schema['description']}" == words


def test_a_format_that_gemini_refuses_goes_into_the_description(endpoint):
    refusal = "parameters.properties[day].format: only 'enum' and 'date-time' are supported for STRING type"
    refusing(endpoint, lambda request: "format" in tools_in(request)[0][2]["properties"]["day"] and refusal)
    talk(endpoint, lambda chat: chat.next_turn(), FAMILIES[2], [tool("t", record(day=TEXT | {"format": "date"}))])
    assert '{"format": "date"}' in tools_in(endpoint.requests[1])[0][2]["properties"]["day"]["description"]


def test_too_many_tools_are_bad_input_and_none_is_dropped(endpoint):
    refusal = (
        "Invalid 'tools': array too long. Expected an array with maximum length 128, but got an array with length 150."
    )
    refusing(endpoint, lambda request: len(request["tools"]) > 128 and refusal)
    with pytest.raises(InputError, match="maximum length 128"):
        talk(endpoint, lambda chat: chat.next_turn(), tools=[tool(f"t{number}") for number in range(150)])
    assert len(endpoint.requests) == 1


KEYS = [
    "id",
    "$top",
    "_x24top",
    "a.b",
    "a-b",
    "a_b",
    "a[b]",
    "9",
    "",
    "姓名",
    "k" * 65,
    "k" * 66,
    "type",
    "$ref",
    "items",
]


class Declared(str):
    """A key that the schema names, unlike one of a map."""


class Maker:
    """Makes a random schema, along with a value that fits it."""

    def __init__(self, seed):
        self.random, self.definitions, self.bounds = random.Random(seed), {}, []

    def tool(self):
        schema, value = self.record(3)
        # Each key is also at the top with a title, by which a reader of the provider's form can find its alias.
        index = {key: TEXT | {"title": str(number)} for number, key in enumerate(KEYS)}
        return record(**index, body=schema) | {"$defs": self.definitions}, {"body": value}

    def any(self, depth):
        kinds = [self.record, self.record, self.array, self.map, self.reference, self.union, self.both, self.chain]
        return self.random.choice(kinds)(depth - 1) if depth else self.leaf()

    def leaf(self):
        self.bounds.append(bound := 7_000_000 + len(self.bounds))
        return self.random.choice(
            [
                ({"type": "integer", "exclusiveMaximum": bound}, 5),
                ({"type": ["string", "null"], "maxLength": bound}, '{"a": 1}'),
                ({"enum": [1, bound]}, bound),
                ({"const": f"v{bound}"}, f"v{bound}"),
                ({"type": "array", "maxItems": bound}, ["1", 1, {"_x24top": None}]),
            ]
        )

    def record(self, depth, keys=None):
        parts = {Declared(key): self.any(depth) for key in keys or self.random.sample(KEYS, 2)}
        schema = {"type": "object", "properties": {key: part[0] for key, part in parts.items()}, "required": [*parts]}
        return schema, {key: part[1] for key, part in parts.items()}

    def array(self, depth):
        schema, value = self.any(depth)
        return {"type": "array", "items": schema}, [value, value]

    def map(self, depth):
        schema, value = self.any(depth)
        return {"type": "object", "additionalProperties": schema}, dict.fromkeys(["_x24top_2", "a_b_2", "$top"], value)

    def reference(self, depth):
        schema, value = self.any(depth)
        self.definitions[name := f"D{len(self.definitions)}"] = schema
        return {"$ref": f"#/$defs/{name}", "description": "Shared."}, value

    def union(self, depth):
        schema, value = self.record(depth)
        return {self.random.choice(["anyOf", "oneOf"]): [schema, {"type": "boolean"}, {"type": "null"}]}, value

    def both(self, depth):
        first, second = (self.record(depth, [key]) for key in self.random.sample(KEYS, 2))
        return {"allOf": [first[0], second[0]]}, first[1] | second[1]

    def chain(self, depth):
        schema, value = self.record(depth, ["$top"])
        self.definitions[name := f"D{len(self.definitions)}"] = schema
        schema["properties"]["a[b]"] = {"$ref": f"#/$defs/{name}"}
        return {"$ref": f"#/$defs/{name}"}, value | {Declared("a[b]"): value}


def as_the_model_writes(value, schema, aliases):
    """`schema` is followed only to find what Gemini is to write as text, so it may be empty."""
    schema = schema.get("anyOf", [schema])[0]
    if AS_TEXT in schema.get("description", ""):
        return json.dumps(as_the_model_writes(value, {}, aliases))
    if isinstance(value, list):
        return [as_the_model_writes(item, schema.get("items", {}), aliases) for item in value]
    if not isinstance(value, dict):
        return value
    renamed = {aliases[key] if isinstance(key, Declared) else key: part for key, part in value.items()}
    parts = schema.get("properties", {})
    return {key: as_the_model_writes(part, parts.get(key, {}), aliases) for key, part in renamed.items()}


@pytest.mark.parametrize("model", FAMILIES)
def test_any_schema_is_taken_keeps_its_bounds_and_its_values_make_the_round_trip(model):
    for seed in range(40):
        maker = Maker(seed)
        schema, real = maker.tool()
        assert Draft202012Validator(schema).is_valid(real), seed
        form = form_of(model, schema)
        assert not list(MODELS[model](form.name, form.description, form.parameters)), seed
        assert all(str(bound) in json.dumps(form.parameters) for bound in maker.bounds), seed
        shown = form.parameters["properties"]
        aliases = {KEYS[int(part["title"])]: alias for alias, part in shown.items() if "title" in part}
        assert len(aliases) == len(KEYS), seed
        written = as_the_model_writes(real, form.parameters, aliases)
        assert Draft202012Validator(form.parameters).is_valid(written), seed
        assert json.loads(form.real_arguments(json.dumps(written))) == real, seed
