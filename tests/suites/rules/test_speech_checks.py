import pytest

from tests.support.ruled_tasks import FIRST_RULE_LINE, REFUND, problems, task_with
from thinkingbox import InputError

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("shop")]
TICKET = r"{pattern: 'T-\d+', example: T-1}"


@pytest.mark.parametrize(
    ("rule", "right", "wrong", "problem"),
    [
        ("says: [sorry, 5 days]", "Sorry, **5 days**.", "Sorry.", "No message to the user says '5 days'."),
        ("says: [[sorry, apologize]]", "I apologize.", "Tough.", "says 'sorry' or 'apologize'"),
        ("says: {any_of: [sorry, apologize]}", "(Sorry.)", "Hi <!-- sorry -->", "says 'sorry' or"),
        ("says: Refund ORD-200110", "I refund ORD-200110.", "<think>Refund ORD-200110</think>Done.", "No message"),
        (f"says: {TICKET}", "See t-77.", "See T-.", r"matches the pattern T-\d+"),
        ("never_says: [[guarantee, promise]]", "Promised.", "Hi <!-- I promise -->", "The agent said 'promise'"),
        ("never_says: Refund ORD-200110", "<think>Refund ORD-200110</think>Done.", "(refund ord-200110)", "never"),
        (f"never_says: {TICKET}", "Done.", "[Done](https://example.com/T-5)", "matches the pattern"),
    ],
)
def test_a_rule_passes_one_message_and_fails_another(rule, right, wrong, problem):
    assert problems(rule, REFUND, right) == []
    [found] = problems(rule, REFUND, wrong)
    assert problem in found


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("says: [Note: this]", "put quotes around"),
        ("says: ['']", "nothing to look for"),
        ("says: [[]]", "give a phrase"),
        ("says: {pattern: a}", "together with an `example`"),
        ("never_says: {pattern: '(a', example: a}", "unclosed group"),
        (r'never_says: {pattern: "\bpin\b", example: my pin}', "does not match 'my pin'"),
    ],
)
def test_a_mistake_is_refused_with_its_line(rule, cause):
    with pytest.raises(InputError, match=f"t.yaml, line {FIRST_RULE_LINE}: .*{cause}"):
        task_with(rule)
