"""A new run's folder."""

from pathlib import Path

import pytest

from thinkingbox.base.errors import InputError
from thinkingbox.runner.plan.build_plan import default_plan
from thinkingbox.runner.run_folder import new_run


def test_runs_stay_out_of_git_even_if_the_first_one_was_refused():
    with pytest.raises(InputError, match="bad task"), new_run(default_plan(), None, lambda *_: ""):
        raise InputError("A bad task.")
    with new_run(default_plan(), None, lambda *_: ""):
        assert Path("runs/.gitignore").is_file()
