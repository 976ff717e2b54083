"""Reads the checkout's test list, scenarios and task docstrings, as data. No test file is imported."""

import ast
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json, sanitize_json

VERSION = "v1"
TEST_LIST = Path("releases", f"thinkingbox_bench_{VERSION}", f"testlist_thinkingbox_bench_{VERSION}.yaml")
_STATE, _RUBRICS = "validate_database", "validate_rubrics_yesno"
_UNDERSTOOD = {"scenario", "query", "user_context", "init", "tags"}
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class BenchTest:
    """One test of the benchmark."""

    uid: str
    """The test's name in the test list, as `FILE:TEST`."""
    scenario: str
    query: str
    user_context: str
    server: str
    config: Json
    """The argument of the server's `__reserved__init` tool."""
    rubrics: list[str]

    @property
    def id(self) -> str:
        """The task's id. It includes the scenario, because two scenarios may have tests of the same name."""
        return f"{self.scenario}-{self.uid.partition(':')[2]}"

    @property
    def domain_name(self) -> str:
        return self.scenario

    @property
    def level(self) -> None:
        """Only live tasks have levels."""
        return None

    @property
    def workflow(self) -> str:
        return re.sub(r"^test_(case_)?|_\d+$", "", self.uid.partition(":")[2])


class Checkout:
    def __init__(self, root: Path) -> None:
        if not (root / TEST_LIST).is_file():
            raise InputError(f"{root} is not a checkout of microsoft/thinkingbox-data: it has no {TEST_LIST}.")
        self.root = root
        self._yaml = cache(self._read_yaml)
        self._tests = cache(self._read_tests)

    @cached_property
    def cases(self) -> dict[str, BenchTest]:
        with reading(self.root / TEST_LIST):
            return {case.id: case for case in map(self._case, self._yaml(TEST_LIST))}

    @property
    def agent(self) -> Json:
        return dict(self._yaml(Path("dataset", "agent", "think.yaml")))

    def scenario(self, name: str) -> Json:
        return dict(self._yaml(Path("dataset", "scenario", f"{name}.yaml")))

    def module_of(self, server: str) -> str:
        """Return the Python module that runs a server."""
        file = Path("servers", "servers.yaml")
        with reading(self.root / file):
            match self._yaml(file)["servers"][server]["command"]:
                case ["{python}", "-m", str(module)]:
                    return module
            raise ValueError(f"the command of {server} is not {{python}} -m MODULE")

    def _case(self, uid: str) -> BenchTest:
        name, _, test = uid.partition(":")
        files = list((self.root / "dataset" / "test_case").rglob(name))
        if len(files) != 1:
            raise ValueError(f"it lists {name}, and dataset/test_case has {len(files)} files of that name")
        tests = self._tests(files[0])
        if test not in tests:
            raise ValueError(f"it lists {test}, which {name} does not have")
        node, shared = tests[test]
        with reading(f"{files[0]}, line {node.lineno}"):
            config = shared | (_config_in(node.body[0]) or {})
            if unexpected := sorted(key for key in config.keys() - _UNDERSTOOD if config[key]):
                raise ValueError(f"{test} sets {unexpected[0]}, which ThinkingBox-Bench {VERSION} does not use")
            checks = [ast.unparse(statement).partition("(")[0] for statement in node.body[1:]]
            if checks not in ([_STATE], [_STATE, _RUBRICS]):
                raise ValueError(
                    f"{test} does something other than {_STATE} and {_RUBRICS}, and test code is never run"
                )
            [(server, start)] = _merged(self.scenario(config["scenario"])["world_state"], config["init"]).items()
            rubrics = (start.get("rubrics_yesno") or []) if _RUBRICS in checks else []
            return BenchTest(
                uid, config["scenario"], config["query"], config["user_context"], server, sanitize_json(start), rubrics
            )

    def _read_yaml(self, name: Path) -> Any:
        with reading(self.root / name):
            return yaml.load((self.root / name).read_bytes(), _LOADER)

    def _read_tests(self, file: Path) -> dict[str, tuple[ast.FunctionDef, Json]]:
        """Return each test function, with the configuration that the docstrings above it have set."""
        tests = {}
        shared: Json = {}
        with reading(file):
            for node in ast.parse(file.read_bytes()).body:
                shared = shared | (_config_in(node) or {})
                if isinstance(node, ast.FunctionDef):
                    tests[node.name] = node, shared
        return tests


def _config_in(node: ast.stmt) -> Json | None:
    match node:
        case ast.Expr(ast.Constant(str(text))) if text.startswith("!"):
            return dict(yaml.load(textwrap.dedent(text[1:]), _LOADER))
    return None


def _merged(base: Any, more: Any) -> Any:
    """Merge a test's state into its scenario's as Microsoft's harness does: mappings by key, and lists end to end."""
    if isinstance(base, dict) and isinstance(more, dict):
        return base | {key: _merged(base.get(key), value) for key, value in more.items()}
    return base + more if isinstance(base, list) and isinstance(more, list) else more


@contextmanager
def reading(place: Path | str) -> Iterator[None]:
    """Turn an error in reading the checkout into an `InputError` that names the place."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {place}: {error.strerror}.") from None
    except KeyError as error:
        raise InputError(f"{place}: {error} is missing.") from None
    except (ValueError, TypeError, AttributeError, SyntaxError, yaml.YAMLError) as error:
        raise InputError(f"{place}: {error}.") from None
