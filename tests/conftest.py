import os
import socket
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from tests.support.endpoint import Endpoint
from tests.support.wires import WIRES
from thinkingbox.models import retries
from thinkingbox.models.providers.catalog import PROVIDERS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

os.environ.update(GRADIO_ANALYTICS_ENABLED="False", HF_HUB_DISABLE_TELEMETRY="1", FASTMCP_CHECK_FOR_UPDATES="off")
# The Makefile runs each of these folders in an environment that has its library.
collect_ignore = [
    folder
    for folder, library in {"integrations/openenv": "openenv", "integrations/grpo": "trl"}.items()
    if not find_spec(library)
]


@pytest.fixture(autouse=True, scope="session")
def environment(tmp_path_factory):
    """Child processes see the test domain too, and nothing of the developer's own set-up."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THINKINGBOX_CACHE", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"))
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("plugin")))
        patch.setenv("NO_PROXY", "127.0.0.1")
        patch.setenv("TZ", "UTC0")  # In any other zone, a suite with relative dates must name its server's.
        if hasattr(time, "tzset"):
            time.tzset()
        for provider in PROVIDERS.values():
            for name in filter(None, [*provider.key_variables, provider.url_variable]):
                patch.delenv(name, raising=False)
        patch.delenv("THINKINGBOX_PLAY", raising=False)
        patch.setenv("THINKINGBOX_PLAY_IDLE", "0")
        _switch_clouds_off(patch, tmp_path_factory.mktemp("no-cloud"))
        yield


def _switch_clouds_off(patch, empty):
    """No cloud library may find the developer's credentials, or look for a metadata server."""
    of_clouds = ("AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "GCE_", "CLOUDSDK_", "CLOUD_ML_", "ANTHROPIC_", "APPENGINE_")
    for name in [name for name in os.environ if name.startswith(of_clouds)]:
        patch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        patch.setenv(name, os.devnull)
    patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    patch.setenv("CLOUDSDK_CONFIG", str(empty))
    patch.setenv("NO_GCE_CHECK", "true")
    # The one link of Azure's chain that asks nothing of any host but its authority.
    patch.setenv("AZURE_TOKEN_CREDENTIALS", "WorkloadIdentityCredential")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """A run may also load a `.env` file, or add to the import path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture
def only_loopback(monkeypatch):
    """A look-up of any other host is stopped before it is made, and fails the test."""
    look_up, others = socket.getaddrinfo, []

    def guarded(host, *arguments, **options):
        if host not in ("127.0.0.1", b"127.0.0.1", "localhost", b"localhost"):
            others.append(host)
            raise socket.gaierror(f"{host} is not loopback")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    yield
    assert others == []


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(retries, "_FIRST_WAIT", 0.001)


@pytest.fixture
def cli(capfd):
    from tests.support.command import Command

    return Command(capfd)


@pytest.fixture
def no_wait_for_late_writes(monkeypatch):
    """For tests whose servers lose nothing when they are stopped."""
    monkeypatch.setattr("thinkingbox.episode.backends.external.store_backend.SECONDS_FOR_A_LATE_WRITE", 0)
    monkeypatch.setattr("thinkingbox.episode.backends.external.hooked_store.UrlStore.pause", 0)
    monkeypatch.setattr("thinkingbox.episode.backends.external.database.store.DatabaseStore.pause", 0)
    monkeypatch.setattr("thinkingbox.suites.folder.task_files.playback.call_playback._SECONDS_BETWEEN_CALLS", 0)


@pytest.fixture
def shop(cli):
    cli("new", "shop")
    return "--suite", "shop"


@pytest.fixture(scope="module")
def hired(tmp_path_factory):
    """Installs a small live domain, `hired`."""
    from tests.support.installed_live import installed_in

    with installed_in(tmp_path_factory.mktemp("site")):
        yield


@pytest.fixture
def endpoint():
    with Endpoint() as running:
        yield running


@pytest.fixture
def side():
    """A second endpoint, for a user model or a judge."""
    with Endpoint() as running:
        yield running


@pytest.fixture(params=WIRES)
def wire(request, endpoint):
    """Runs the test once in each wire format."""
    endpoint.speak(request.param)
    return request.param


def pytest_collection_modifyitems(items):
    """The longest tests start first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.name != "test_core.py")
