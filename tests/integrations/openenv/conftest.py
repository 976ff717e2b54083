import pytest

from tests.support.openenv import serving


@pytest.fixture(scope="session")
def server(environment):
    with serving() as process:
        yield process
