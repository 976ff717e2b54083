"""How an OpenAPI description becomes tools."""

import json
from pathlib import Path

import jsonschema
import pytest

from tests.support.suites import write
from thinkingbox.base.errors import InputError
from thinkingbox.episode.backends.external.rest.api import RestApi
from thinkingbox.episode.backends.external.rest.document import read_description

pytestmark = pytest.mark.usefixtures("only_loopback")


def api_of(paths, version="3.0.3", headers=(), **schemas):
    document = {"openapi": version, "paths": paths, "components": {"schemas": schemas}}
    return RestApi(read_description(write("api.json", json.dumps(document))), headers)


def posting(schema, **more):
    body = {"content": {"application/json": {"schema": schema}}}
    return {"post": {"operationId": "add", "requestBody": body, **more}}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def schema_of(api, name="add"):
    schema = api.operations[name].tool(name).input_schema
    jsonschema.Draft202012Validator.check_schema(schema)
    return schema


def test_names_are_those_that_every_provider_takes():
    api = api_of(
        {
            "/orders/{id}": {"get": {"operationId": "get_order_orders__id__get"}, "delete": {}},
            "/a": {"get": {"operationId": "list_a_get"}, "put": {"operationId": "orders.replace all"}},
            "/b": {"get": {"operationId": "list_b_get"}, "put": {"operationId": "end_conversation"}},
            "/c": {"get": {"operationId": "x" * 70}, "put": {"operationId": "x" * 71}, "servers": [], "summary": "C"},
        }
    )
    assert list(api.operations) == [
        *("get_order", "delete_orders_by_id", "list_a_get", "orders_replace_all", "list_b_get", "end_conversation_2"),
        *("x" * 64, "x" * 62 + "_2"),
    ]


def test_parameters_and_the_bodys_fields_are_one_flat_list():
    shared = [{"name": "id", "in": "path", "schema": {"type": "integer"}}, {"name": "dry", "in": "query"}]
    own = [{"name": name, "in": "header", "schema": {"type": "string"}} for name in ("X-Key", "X-Why", "Authorization")]
    own.append({"name": "dry", "in": "query", "required": True, "description": "Try.", "schema": {"type": "boolean"}})
    body = {"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}}}
    api = api_of({"/a/{id}": {"parameters": shared} | posting(body, parameters=own)}, headers=["x-key"])
    assert schema_of(api) == {
        "type": "object",
        "properties": {
            "id": {"type": "integer"},
            "body_id": {"type": "string"},
            "dry": {"type": "boolean", "description": "Try."},
            "X-Why": {"type": "string"},
        },
        "required": ["id", "body_id", "dry"],
    }


def test_the_dialect_of_version_3_0_becomes_json_schema():
    base = {"required": ["id"], "properties": {"id": {"type": "integer", "readOnly": True}, "kind": {"type": "string"}}}
    more = {
        "required": ["id", "price"],
        "properties": {
            "price": {"type": "number", "minimum": 0, "exclusiveMinimum": True, "example": 2, "x-unit": "EUR"},
            "size": {"nullable": True, "allOf": [ref("Size")]},
            "kind": {"enum": ["toy"]},
        },
    }
    size = {"type": "string", "enum": ["S"]}
    assert schema_of(api_of({"/a": posting({"allOf": [ref("Base"), more]})}, Base=base, Size=size)) == {
        "type": "object",
        "properties": {
            "price": {"type": "number", "exclusiveMinimum": 0, "examples": [2]},
            "size": {"type": ["string", "null"], "enum": ["S", None]},
            "kind": {"type": "string", "enum": ["toy"]},
        },
        "required": ["price"],
    }


def test_a_recursive_schema_is_self_contained():
    part = {"properties": {"name": {"type": "string"}, "parts": {"type": "array", "items": ref("Part")}}}
    schema = schema_of(api_of({"/a": posting({"anyOf": [ref("Part"), {"type": "null"}]})}, "3.1.0", Part=part))
    validator = jsonschema.Draft202012Validator(schema)
    assert validator.is_valid({"parts": [{"parts": [{"name": "bolt"}]}]})
    assert not validator.is_valid({"parts": [{"parts": [{"name": 7}]}]})


def test_references_that_double_at_each_level_stay_small():
    levels = {f"L{n}": {"properties": {"a": ref(f"L{n + 1}"), "b": ref(f"L{n + 1}")}} for n in range(40)}
    assert len(json.dumps(schema_of(api_of({"/a": posting(ref("L0"))}, **levels, L40={})))) < 30_000


def test_a_body_that_is_no_plain_object_is_one_argument():
    api = api_of({"/a": posting({"type": "array", "items": {"type": "integer"}})})
    assert schema_of(api)["properties"] == {"body": {"type": "array", "items": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (posting({"$ref": "https://production.example/a.json#/A"}), "which is never fetched"),
        (posting({"$ref": "//production.example/a.json"}), "which is never fetched"),
        (posting({"$ref": "/etc/hostname"}), "which is never fetched"),
        (posting(ref("Gone")), "it refers to #/components/schemas/Gone, which is not there"),
        (posting({"$ref": "gone.yaml"}), "gone.yaml: No such file"),
        (posting({}, parameters=[{"name": "a", "in": "side"}]), "its Parameter is not valid OpenAPI (in: "),
    ],
)
def test_one_bad_operation_leaves_the_others(item, cause):
    api = api_of({"/a": item, "/b": {"get": {}}, "@production.example/c": {"get": {}}, "/../d": {"get": {}}})
    assert list(api.operations) == ["get_b"]
    assert cause in api.unreadable["add"] and len(api.unreadable) == 3


def test_yaml_in_several_files_is_read_as_version_1_2():
    write("spec/parts/a.yaml", "post:\n  operationId: add\n  parameters: [{$ref: '../common.yaml#/Country'}]\n")
    write("spec/common.yaml", "Country: {name: on, in: query, schema: {enum: [no, 12:30, 2027-01-04, 010, 7, true]}}")
    file = write("spec/api.yaml", "\ufeffopenapi: 3.0.0\r\npaths:\r\n  /a: {$ref: parts/a.yaml}\r\n")
    assert schema_of(RestApi(read_description(file)))["properties"] == {
        "on": {"enum": ["no", "12:30", "2027-01-04", "010", 7, True]}
    }


def test_swagger_2_is_read():
    file = write(
        "api.yaml",
        """
        swagger: "2.0"
        basePath: /v1
        securityDefinitions: {password: {type: basic}, key: {type: apiKey, in: header, name: X-Key}}
        definitions: {A: {properties: {name: {type: string}}}}
        paths:
          /a:
            post:
              parameters:
                - {name: ids, in: query, type: array, items: {type: integer}}
                - {name: a, in: body, schema: {$ref: "#/definitions/A"}}
            put:
              parameters: [{name: scan, in: formData, type: file, required: true}]
        """,
    )
    api = RestApi(read_description(file))
    assert schema_of(api, "post_a")["properties"] == {
        "name": {"type": "string"},
        "ids": {"type": "array", "items": {"type": "integer"}},
    }
    assert not api.operations["post_a"].arguments["ids"].explode
    assert (api.operations["put_a"].media_type, schema_of(api, "put_a")["required"]) == (
        "multipart/form-data",
        ["scan"],
    )
    assert (api.base_path, api.credential_header()) == ("/v1", ("X-Key", ""))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"openapi": "3.0.0",\n}', "api, line 2: This is not valid JSON"),
        ("openapi: 3.0.0\npaths: [\n  a: b: c", "api, line 3: This is not valid YAML"),
        ("<!doctype html>", "is a web page"),
        ("name: shop", "it has no key `openapi` or `swagger`"),
        ("", "it has no key `openapi` or `swagger`"),
        ("swagger: '1.2'", "reads OpenAPI 3 and Swagger 2.0"),
        ("openapi: !!python/name:os.getcwd", "This is not valid YAML"),
        (b"openapi: 3.0.0\ninfo: caf\xe9", "line 2, has a character in another encoding"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_description(write(Path("api"), text))
