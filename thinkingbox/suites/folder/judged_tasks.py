"""Finds what a folder suite asks of the judge by reading its files, which starts no server."""

from dataclasses import replace
from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.yaml_files import read_document
from thinkingbox.suites.folder.task_files.rubrics import JUDGING_KEYS, Judging, read_judging


def read_suite_judging(manifest: Path) -> Judging:
    """Return what the manifest asks about every task."""
    parts = _judging_parts(read_document(manifest))
    return replace(read_judging(parts), written=parts.get("rubrics"))


def file_needs_judge(file: Path, of_suite: Judging) -> bool:
    """Tell whether a judge decides the outcome of a task file. Any error in it is left for its build to report."""
    try:
        parts = _judging_parts(read_document(file))
        answers = [parts]
        if "alternatives" in parts:
            answers += [parts | _judging_parts(answer) for answer in parts["alternatives"].items()]
        return any(read_judging(answer, of_suite).needs_judge for answer in answers)
    except InputError:
        return False


def _judging_parts(mapping: Node) -> dict[str, Node]:
    parts = {}
    for written, node in mapping.entries().items():
        name = match_name(written, (*JUDGING_KEYS, "alternatives"))
        if name and not (node.is_blank or node.is_null):
            parts[name] = node
    return parts
