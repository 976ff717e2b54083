import pytest

from thinkingbox import InputError
from thinkingbox.episode.backends.isolated.docker_image import _follow


def test_a_failed_build_names_its_cause_and_no_more():
    printed = ["Step 4/9 : RUN pip install\n", " ---> Running in fac5\n", "\x1b[91mERROR: No version of x==2\n\x1b[0m"]
    with pytest.raises(InputError) as raised:
        _follow([*({"stream": line} for line in printed), {"error": "The command returned 1"}], "build it")
    assert str(raised.value) == "Docker could not build it: ERROR: No version of x==2"
