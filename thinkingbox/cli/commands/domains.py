"""`thinkingbox domains`."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from thinkingbox.base.terminal.output import format_table, print_json, print_result
from thinkingbox.cli.options import AsJson, option

if TYPE_CHECKING:
    from thinkingbox.base.records.events import ToolSpec
    from thinkingbox.domain.generation.domain import Domain

_COUNTED = ("workflows", "tools", "user_tools", "tables", "rules")


def domains(
    names: Annotated[list[str] | None, Argument(metavar="DOMAIN", help="A domain's name.", show_default="all")] = None,
    policy: Annotated[bool, option("Print the policy, with its parameters filled in.", "--policy")] = False,
    as_json: AsJson = False,
) -> None:
    """List the domains, or print a domain's policy.

    Examples:
      thinkingbox domains
      thinkingbox domains retail --policy
    """
    from thinkingbox.suites.installed.catalog import all_domains, domain_named

    chosen = [domain_named(name) for name in names] if names else all_domains()
    described = [_describe_domain(domain, policy) for domain in chosen]
    if as_json:
        print_json(described)
    elif policy:
        for domain in described:
            print_result(*_policy_lines(domain))
    else:
        heading = ["domain", "suite", "tasks", *(name.replace("_", " ") for name in _COUNTED), "policy words"]
        print_result(*format_table([heading, *map(_row, described)], "<<>>>>>>>"))


def _policy_lines(domain: dict[str, Any]) -> Iterator[str]:
    yield f"# {domain['name']}"
    for section, rules in groupby(domain["policy"], key=lambda rule: rule["section"]):
        yield f"\n## {section}"
        yield from (f"\n### {rule['id']} {rule['title']}\n\n{rule['text']}" for rule in rules)


def _row(domain: dict[str, Any]) -> list[object]:
    counts = [len(domain[name]) for name in _COUNTED]
    return [domain["name"], domain["suite"] or "", domain["tasks"], *counts, domain["policy_words"]]


def _describe_domain(domain: "Domain", with_policy: bool) -> dict[str, Any]:
    from thinkingbox.base.text import word_count
    from thinkingbox.domain.generation.manifest import load_manifest, suite_with_domains

    sandbox = domain.sandbox
    suite = suite_with_domains([domain.name])
    setting = sandbox.setting(sandbox.terms, {})
    return {
        "name": domain.name,
        "suite": suite if domain.name in load_manifest(suite).domains else None,
        "language": sandbox.language,
        "tasks": len(domain.slots),
        "workflows": [scenario.workflow for scenario in domain.scenarios],
        "held_out": [scenario.workflow for scenario in domain.held_out],
        "tables": list(setting.shapes),
        "user_tables": sorted(sandbox.user_table_names),
        "rules": list(setting.rules),
        "policy_words": sum(word_count(f"{rule.title} {rule.text}") for rule in setting.policy),
        "tools": list(map(_describe_tool, sandbox.specs)),
        "user_tools": [_describe_tool(tool.spec) for tool in sandbox.user_tools.values()],
        **({"policy": [rule.plain() for rule in setting.policy]} if with_policy else {}),
    }


def _describe_tool(spec: "ToolSpec") -> dict[str, Any]:
    return {"name": spec.name, "description": spec.description, "writes": spec.writes, "inputSchema": spec.input_schema}
