"""A YAML file means the same, and has the same errors, whether or not PyYAML has its parser in C."""

from pathlib import Path
from random import Random

import pytest
import yaml

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing import yaml_files

pytestmark = pytest.mark.skipif(not yaml.__with_libyaml__, reason="PyYAML has only one parser here.")

FILE = Path("task.yaml")
LINES = [
    "brief:\n  opening: Café 😀, can you help?\n",
    "steps:\n- tool: refund  # Why.\n  arguments: {id: ORD-1, note: 'é', at: 10:00}\n",
    'states: [129.00, "a\\n", {b: c}]\n',
    "role: |\n  One.\n\n  Two.\n",
    "about: >-\n  One\n  two.\n",
    "first: &shared {a: 1}\nsecond:\n  <<: *shared\n",
    "long: one\n  two\nempty:\n",
]
MARKS = [*":,?-#[]{}&*!|>'\"%@`\\ \n\t\x85\u2028\ufeff\x07é1", ": ", " #", "\n  ", "---\n", "...\n", "- ", "? "]


def mistyped(random):
    text = "".join(random.sample(LINES, random.randint(1, 2)))
    for _ in range(random.randint(0, 3)):
        place = random.randrange(len(text) + 1)
        text = text[:place] + random.choice(["", *MARKS]) + text[place + random.randint(0, 2) :]
    return text


def reading(parse, text, **options):
    try:
        return parse(FILE, text, **options)
    except InputError as error:
        return str(error)


def test_mistyped_files_are_read_as_the_parser_in_python_reads_them():
    random = Random(0)
    known_differences = ["a:\tb", "a: [b?]", "a: [? : ]", "a: |#\n  b", "a: b\n\ufeffc: d"]
    for text in [*known_differences, *(mistyped(random) for _ in range(1_000))]:
        assert reading(yaml_files._parse, text) == reading(yaml_files._parse_with, text, use_libyaml=False), text


def test_an_ordinary_file_needs_only_the_parser_in_c(monkeypatch):
    monkeypatch.delattr(yaml, "SafeLoader")
    assert yaml_files._parse(FILE, "".join(LINES)).entries()["long"].value == "one two"
