"""The outcome of validating one task or domain."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class ValidationReport:
    subject: str
    """The id of the task, or the name of the domain."""
    problems: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    warnings: set[str] = field(default_factory=set)
    """Warnings about what an external server did during the reference solution."""
    suite_rules: dict[str, bool] = field(default_factory=dict)
    """Whether each rule of `suite.yaml` could fail in this task, by the problem to report if it fails in none."""

    def require(self, condition: object, problem: str) -> bool:
        """Record `problem` unless the condition holds, and return whether it holds."""
        if not condition:
            self.problems.append(problem)
        return bool(condition)
