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
    suite_rules: set[tuple[str, bool]] = field(default_factory=set)
    """For each rule of `suite.yaml`, the problem to report if it fails in no task, and whether it could fail in this one."""
    proved_rules: set[str] = field(default_factory=set)
    """The task's own rules that could fail, each as the problem that it would otherwise have been."""

    def require(self, condition: object, problem: str) -> bool:
        """Record `problem` unless the condition holds, and return whether it holds."""
        if not condition:
            self.problems.append(problem)
        return bool(condition)
