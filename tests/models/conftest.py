import pytest

from tests.support.attempts import Plain, one_trial
from tests.support.endpoint import turn_of


@pytest.fixture
def plain(short_waits):
    plain = Plain()
    plain.turns = [turn_of(step.plain()) for step in plain.steps]
    return plain


@pytest.fixture
def trial(cli, endpoint, plain):
    return lambda *flags, status=0: one_trial(cli, plain.task, *endpoint.flags, *flags, status=status)
