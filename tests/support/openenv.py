import re
import subprocess
from contextlib import contextmanager

from tests.support.command import THINKINGBOX
from tests.support.rollouts import as_calls
from thinkingbox.client import ThinkingboxAction


@contextmanager
def serving(*flags):
    command = [*THINKINGBOX, "serve", "--openenv", "--port", "0", *map(str, flags)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            if line.startswith("Both splits"):
                line = process.stderr.readline()
            url = re.search(r"http://\S+", line)
            assert url, line + process.stderr.read()
            process.url = url[0]
            yield process
        finally:
            process.kill()


def action(tool, **arguments):
    return ThinkingboxAction(tool_name=tool, arguments=arguments)


def actions(steps):
    return [ThinkingboxAction(tool_name=tool, arguments=arguments) for tool, arguments in as_calls(steps)]
