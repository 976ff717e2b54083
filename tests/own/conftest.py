import pytest


@pytest.fixture
def shop(cli):
    cli("new", "shop")
    return "--suite", "shop"
