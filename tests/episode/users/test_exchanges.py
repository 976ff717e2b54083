from pathlib import Path

import pytest

from tests.episode.users.exchanges import exchanges, objection_to
from thinkingbox import load_task

EXCHANGES = Path(__file__).with_name("exchanges.txt")
TASKS = ["travel-037", "insurance-001", "telecom-003", "railway-013"]


@pytest.mark.parametrize("task_id", TASKS)
@pytest.mark.parametrize("verdict", ["sound", "faulty"])
def test_a_fault_is_certain_only_where_the_user_is_at_fault(task_id, verdict):
    task = load_task(task_id)
    chats = list(exchanges(EXCHANGES, verdict, task))
    certain = [chat for chat in chats if (objection := objection_to(chat, task)) and objection.is_certain]
    assert chats and certain == (chats if verdict == "faulty" else [])
