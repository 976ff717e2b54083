"""What `suite.yaml` says about checks: the rules that hold in every task, and the file of the suite's own checks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from thinkingbox.base.importing import import_file, python_file
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.grading.check_lookup import OwnCheck
from thinkingbox.suites.folder.check_file import CheckFile

CHECK_KEYS = ("calls", "never_calls", "says", "never_says", "checks")
"""The keys that a task file and `suite.yaml` share."""
CHECK_FILE = "check_file"


@dataclass(frozen=True)
class SuiteRules:
    parts: Mapping[str, Node] = field(default_factory=dict)
    """The rules as they are typed. They are read for each task, since that takes the tools and the task's clock."""
    own_checks: Mapping[str, OwnCheck] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    """The source of the suite's own checks."""


def read_suite_rules(parts: Mapping[str, Node]) -> SuiteRules:
    rules = {key: parts[key] for key in CHECK_KEYS if key in parts}
    if CHECK_FILE not in parts:
        return SuiteRules(rules)
    file = CheckFile(import_file(python_file(parts[CHECK_FILE]), purpose="_checks"))
    return SuiteRules(rules, file.checks, file.files)
