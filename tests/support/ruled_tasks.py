"""A refund task for the suite `shop`, to which a test adds rules."""

from tests.support.suites import messages, verdict_of, write
from thinkingbox import load_task

ORDER = {"order_id": "ORD-200110"}
READ = ("get_order", ORDER)
REFUND = ("issue_refund", ORDER | {"amount_cents": 12900})
_TASK = """
brief: {opening: Refund ORD-200110., replies: {when: confirm, say: Yes.}, reply: No.}
rows: {order: orders.csv}
steps:
  - {tool: get_order, arguments: {order_id: ORD-200110}}
  - {tool: issue_refund, arguments: {order_id: ORD-200110, amount_cents: 12900}}
""".lstrip()
FIRST_RULE_LINE = _TASK.count("\n") + 1


def task_with(rules):
    write("shop/tasks/t.yaml", f"{_TASK}{rules}\n")
    return load_task("t", suite="shop")


def act(episode, *actions):
    """Each action is a message, or a tool and its arguments."""
    for action in actions:
        if isinstance(action, str):
            episode.say(action)
        else:
            episode.call(*action)


def problems(rules, *actions):
    task_with(rules)
    return messages(verdict_of("t", "shop", lambda episode: act(episode, *actions)))


def validated(cli, *tasks, status=0):
    return cli("validate", *tasks, "--suite", "shop", "--json", "--workers", 1, status=status).json
