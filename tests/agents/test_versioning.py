"""An agent is its program and the user's own code that it uses. One run never holds two agents."""

import os
import sys
from pathlib import Path
from types import ModuleType

import pytest

import thinkingbox
from tests.support.command import python
from tests.support.runs import finished
from tests.support.suites import write

pytestmark = pytest.mark.heavy

ONE = ("eval", "kiosk-001", "--domain", "kiosk", "--workers", 1, "-c", 1, "-o", "run")
REFUSAL = "the agent's code was"


@pytest.fixture(autouse=True)
def own_modules_are_forgotten(tmp_path):
    yield
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in repr(module):
            del sys.modules[name]


def lay_out(files):
    for name, text in files.items():
        write(name, text).chmod(0o755)


def touch_up(name):
    with Path(name).open("a") as file:
        file.write("\n\n")


def version(command):
    from thinkingbox.agents.versioning.agent_code import code_of_command

    return code_of_command(command, ".").version


@pytest.mark.parametrize(
    "source",
    [
        "import brain\ndef agent(session): ...",
        "def agent(session):\n    if not session:\n        from brain import act",
    ],
    ids=["at the top", "never reached"],
)
def test_a_function_is_not_resumed_after_an_edit_to_what_it_imports(cli, source):
    lay_out({"mine.py": source, "brain.py": "import memory", "memory.py": "", "unrelated.py": ""})
    cli(*ONE, "-k", 1, "--agent", "mine.py:agent")
    touch_up("unrelated.py")
    cli("eval", "--resume", "run")
    touch_up("memory.py")
    assert REFUSAL in cli("eval", "--resume", "run", "-k", 2, status=2).err


def test_a_command_with_no_file_ending_is_not_resumed_after_an_edit_but_its_log_may_grow(cli):
    lay_out({"my-agent": "#!/bin/sh\ndate >> $1\n"})
    cli(*ONE, "-k", 1, "--agent-command", "./my-agent log")
    cli("eval", "--resume", "run", "-k", 2)
    touch_up("my-agent")
    assert REFUSAL in cli("eval", "--resume", "run", "-k", 3, status=2).err


def notebook(monkeypatch, cells, *, is_script=False):
    """The function `agent`, after these cells have been run."""
    module = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", module)
    file = write(f"cells-{len(cells)}.py", cells).absolute()
    if is_script:
        module.__file__ = str(file)
    exec(compile(cells, str(file), "exec"), vars(module))
    return module.agent


def test_a_function_from_a_notebook_is_made_of_what_it_uses_there(monkeypatch):
    cells = "PROMPT = 'Hello.'\ndef reply(): return PROMPT\ndef agent(session): return reply()\n"
    thinkingbox.evaluate(notebook(monkeypatch, cells), domains="kiosk", limit=1, trials=1, output="run")
    thinkingbox.evaluate(notebook(monkeypatch, f"{cells}def unused(): ...\n"), resume="run")
    for old, new in [("Hello.", "Good day."), ("return PROMPT", "return PROMPT * 2")]:
        with pytest.raises(thinkingbox.InputError, match=REFUSAL):
            thinkingbox.evaluate(notebook(monkeypatch, cells.replace(old, new)), resume="run")


@pytest.mark.parametrize("is_script", [False, True], ids=["a notebook", "a script"])
def test_a_function_is_resumed_with_a_new_key(monkeypatch, is_script):
    cells = "import os\nAPI_KEY = os.environ['ACME_API_KEY']\ndef agent(session): assert API_KEY\n"
    monkeypatch.setenv("ACME_API_KEY", "Zq8vT3xLm92KpW7nRb4Y")
    agent = notebook(monkeypatch, cells, is_script=is_script)
    thinkingbox.evaluate(agent, domains="kiosk", limit=1, trials=1, output="run")
    monkeypatch.setenv("ACME_API_KEY", "Hd5cN1yUe63JsA9tGf2X")
    assert thinkingbox.evaluate(notebook(monkeypatch, cells, is_script=is_script), resume="run", trials=2).complete


def test_a_variable_of_a_script_counts_as_it_is_written(monkeypatch):
    source = (
        "import uuid\nLOG = f'{uuid.uuid4()}.log'\nturns = 5\nsettings = {'turns': turns}\n"
        "def agent(session): assert LOG and settings\n"
    )
    agent = notebook(monkeypatch, source, is_script=True)
    thinkingbox.evaluate(agent, domains="kiosk", limit=1, trials=1, output="run")
    thinkingbox.evaluate(notebook(monkeypatch, source, is_script=True), resume="run")
    with pytest.raises(thinkingbox.InputError, match=REFUSAL):
        thinkingbox.evaluate(notebook(monkeypatch, source.replace("= 5", "= 50"), is_script=True), resume="run")


def test_an_object_that_a_notebook_imported_brings_its_module_into_the_agent(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    write("graph.py", "app = {'reply': 'Hello.'}")
    agent = notebook(monkeypatch, "from graph import app\ndef agent(session): return app['reply']\n")
    thinkingbox.evaluate(agent, domains="kiosk", limit=1, trials=1, output="run")
    touch_up("graph.py")
    with pytest.raises(thinkingbox.InputError, match=REFUSAL):
        thinkingbox.evaluate(agent, resume="run")


def test_a_module_that_is_stale_in_memory_does_not_pass_for_its_file(cli):
    lay_out({"mine.py": "import brain\ndef agent(session): ...", "brain.py": ""})
    cli(*ONE[:-1], "first", "-k", 1, "--agent", "mine.py:agent")
    touch_up("brain.py")
    cli(*ONE, "-k", 1, "--agent", "mine.py:agent")
    del sys.modules["brain"]  # As a new process would import the edited file.
    assert REFUSAL in cli("eval", "--resume", "run", status=2).err


def test_an_edit_while_a_command_runs_stops_the_run_and_undoing_it_lets_the_run_go_on(cli):
    script = "if [ -e begun ] && [ ! -e edited ]; then touch edited; cp other agent.sh; fi; touch begun\n"
    lay_out({"agent.sh": script, "other": f"{script}# Improved.\n"})
    Path("other").chmod(0o644)
    stopped = cli(*ONE, "-k", 3, "--agent-command", "sh agent.sh", status=3)
    assert "agent.sh is part of the agent, and was edited" in stopped.err and len(finished("run")) == 1
    write("agent.sh", script)
    assert cli("eval", "--resume", "run", "--json").json["complete"]


@pytest.mark.parametrize(("edited", "status"), [("loaded.py", 0), ("lazy.py", 2)])
def test_an_edit_while_a_function_runs_matters_only_if_a_trial_could_meet_it(cli, edited, status):
    agent = "import loaded, os\ndef agent(session):\n    os.truncate(os.environ['EDITED'], 0)\n    import lazy\n"
    lay_out({"mine.py": agent, "loaded.py": "A = 1", "lazy.py": "B = 1"})
    os.environ["EDITED"] = edited
    cli(*ONE, "-k", 2, "--agent", "mine.py:agent", status=status)


PART = "part.py"
COMMANDS = {
    "a module": ("python -m pkg", {"pkg/__init__.py": "", "pkg/__main__.py": "from . import part", "pkg/part.py": ""}),
    "a namespace package": ("python a.py", {"a.py": "from ns.inner import part", "ns/inner/part.py": ""}),
    "a parent package": ("python -m p.q.a", {"p/q/a.py": "from ..part import x", "p/part.py": ""}),
    "a script's neighbour": ("python 'my agent/a.py'", {"my agent/a.py": "import part", "my agent/part.py": ""}),
    "a wrapper": ("A=1 timeout 60 uv run --quiet a.py", {"a.py": "import part", PART: ""}),
    "inline code": ("python -c 'from part import go; go()'", {PART: ""}),
    "another folder": ("cd sub && python part.py", {"sub/part.py": ""}),
    "an import path": ("PYTHONPATH=lib python a.py", {"a.py": "import part", "lib/part.py": ""}),
    "sys.path": ("python b/a.py", {"b/a.py": "sys.path.append(UP / 'lib')\nimport part", "lib/part.py": ""}),
    "a name as text": ("python a.py", {"a.py": "importlib.import_module('part')", PART: ""}),
    "a computed name": ("python a.py", {"a.py": "import_module(f'brains.{name}')", "brains/part.py": ""}),
    "newer syntax": ("python a.py", {"a.py": "import part\nwhatever is ?? next", PART: ""}),
    "python with no ending": ("./a", {"a": "#!/usr/bin/env python3\nimport part", PART: ""}),
    "no ending and no mark": ("sh a", {"a": ". ./part", "part": "true"}),
    "a script's script": ("bin/a", {"bin/a": '#!/bin/sh\nexec "$(dirname "$0")/part"', "bin/part": "#!/bin/sh"}),
    "a variable": ("sh b/a.sh", {"b/a.sh": 'python "${DIR}/part.py"', "b/part.py": ""}),
    "a subprocess": ("python a.py", {"a.py": "S = HERE / 't' / 'part.sh'\nrun(['sh', S])", "t/part.sh": "true"}),
    "on the search path": ("part --fast", {"bin/part": "#!/bin/sh"}),
    "a compiled program": ("nice ./part", {"part": "\x7fELF\0"}),
    "JavaScript": ("node a.mjs", {"a.mjs": "import {b} from './b.js'", "b.ts": "require('./part')", "part.js": ""}),
    "an entry point": (
        "env/bin/a",
        {"env/pyvenv.cfg": "", "env/bin/a": "#!/env/bin/python\nfrom part import main", "src/part.py": ""},
    ),
}


@pytest.mark.parametrize("way", COMMANDS)
def test_code_is_part_of_a_command_when_it_is_reached_through(way, monkeypatch):
    command, files = COMMANDS[way]
    monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=os.pathsep)
    lay_out(files)
    before = version(command)
    touch_up(list(files)[-1])
    assert version(command) != before


NOT_CODE = {
    "a log": ("python a.py notes log.txt", "", ["notes", "log.txt"]),
    "a redirection": ("python a.py > out.sh 2>>err.py; sh out.sh", "", ["out.sh", "err.py"]),
    "an output flag": ("python a.py --output=x.py -o y.js", "", ["x.py", "y.js"]),
    "a script that it writes": ("python a.py", "open('x.py', 'w')\nrun(['python', 'x.py'])", ["x.py"]),
    "a file that it mentions": ("python a.py", "print('See x.py')", ["x.py"]),
    "keys": (". ./.env; python a.py", "", [".env"]),
    "a library": ("PYTHONPATH=v/site-packages python a.py", "import x", ["v/site-packages/x.py"]),
}


@pytest.mark.parametrize("what", NOT_CODE)
def test_a_command_stays_the_same_agent_when_this_changes(what):
    command, source, others = NOT_CODE[what]
    lay_out({"a.py": source})
    before = version(command)
    lay_out(dict.fromkeys(others, "1"))
    assert version(command) == before is not None


def test_a_copy_in_another_folder_is_the_same_agent(monkeypatch, tmp_path):
    versions = set()
    for folder in ("here", "there"):
        lay_out({tmp_path / folder / "a.py": "import part, json, pytest", tmp_path / folder / PART: ""})
        monkeypatch.chdir(tmp_path / folder)
        versions.add(version(python("a.py")))
    assert len(versions) == 1


def test_a_word_that_cannot_be_a_path_is_passed_over():
    assert version(f"agent {'x' * 5000}.py ~nobody-here/a.py /dev/stdin / . '") is None
