"""Tells the checks that a suite's author chooses from those that every task has."""

from thinkingbox.base.records.task import Check, Task

RULE_NAMES = frozenset({"calls", "never_calls", "says", "never_says"})


def is_rule(check: Check) -> bool:
    """Tell whether a check is one of `RULE_NAMES`, or comes from the suite's own Python file."""
    return check.name in RULE_NAMES or bool(check.code)


def without_rules(task: Task) -> Task:
    """Return the task without its rules, which may rightly forbid a route that reaches the expected state."""
    if not any(map(is_rule, task.checks)):
        return task
    return task.replaced(checks=[check for check in task.checks if not is_rule(check)])
