import subprocess

from thinkingbox.episode.backends.isolated.docker_engine import LABEL


def containers_of(engine, *pids):
    found = engine.containers(all=True, filters={"label": LABEL})
    return [container["Id"] for container in found if int(container["Labels"][LABEL].split()[-2]) in pids]


def run_in(image, program, *arguments):
    command = ["docker", "run", "--rm", "--network", "none", "--entrypoint", program, image, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
