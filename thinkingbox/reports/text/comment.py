"""A gated comparison as a pull request's comment: the verdict, what went wrong, and the statistics folded away."""

from thinkingbox.base.terminal.output import format_count
from thinkingbox.reports.analysis.comparison import Comparison
from thinkingbox.reports.text.blocks import Block, as_markdown
from thinkingbox.reports.text.comparison import background_blocks, warning_blocks
from thinkingbox.reports.text.comparison_tasks import (
    other_change_blocks,
    regression_findings,
    regression_table,
    unpaired_blocks,
)
from thinkingbox.reports.text.summary import gate_line

_LAYOUT = "**{verdict}** {first}\n\n<details{state}>\n<summary>Details</summary>\n\n{details}\n\n</details>"


def as_comment(comparison: Comparison, max_bytes: int) -> str:
    failed = [[gate_line(gate)] for gate in comparison.gates if not gate.passed]
    passed = [[gate_line(gate)] for gate in comparison.gates if gate.passed]
    shown: list[Block] = [
        [_outcome(comparison)],
        *failed,
        *warning_blocks(comparison),
        *regression_table(comparison),
        *regression_findings(comparison),
        *unpaired_blocks(comparison),
    ]
    first = as_markdown(shown, max_bytes * 3 // 4)
    room = max_bytes - len(_LAYOUT) - len(first.encode(errors="replace"))
    return _LAYOUT.format(
        verdict="Failed." if failed else "Passed.",
        first=first,
        state=" open" if failed and not comparison.regressed_tasks else "",  # Then only the details say why.
        details=as_markdown([*passed, *background_blocks(comparison), *other_change_blocks(comparison)], room),
    )


def _outcome(comparison: Comparison) -> str:
    overall = comparison.pass_at_1
    if comparison.obstacles or not overall:
        return "The runs could not be compared."
    tasks = format_count(comparison.tasks, "task")
    sentences = [f"On {tasks}, {overall.a:.1%} of trials passed before (A), and {overall.b:.1%} pass now (B)."]
    if comparison.false_claims and (count := comparison.false_claims[1][0]):
        sentences.append(f"The agent misreported what it did in {format_count(count, 'trial')} of B.")
    return " ".join(sentences)
