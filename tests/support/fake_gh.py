"""A stand-in for `gh api`, over the JSON file that GITHUB_STATE names. It has only the endpoints that our workflow uses."""

import json
import os
import re
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

parser = ArgumentParser()
parser.add_argument("command", choices=["api"])
parser.add_argument("endpoint")
for flag in ("--paginate", "--silent"):
    parser.add_argument(flag, action="store_true")
for flag in ("--jq", "--field"):
    parser.add_argument(flag)
parser.add_argument("--method", default="GET")
given = parser.parse_args()

file = Path(os.environ["GITHUB_STATE"])
state = json.loads(file.read_text())
assert os.environ["GH_TOKEN"]
request = f"{given.method} {given.endpoint.removeprefix('repos/acme/agent/')}"
body = given.field and Path(given.field.removeprefix("body=@")).read_text()
answer = {}
if found := re.fullmatch(r"GET actions/artifacts\?name=(.+)", request):
    answer = {"artifacts": [artifact for artifact in state["artifacts"] if artifact["name"] == found[1]]}
elif found := re.fullmatch(r"GET issues/7/(labels|comments)", request):
    answer = state[found[1]]
elif request == "POST issues/7/comments":
    state["comments"].append({"id": len(state["comments"]), "user": {"login": "github-actions[bot]"}, "body": body})
elif found := re.fullmatch(r"PATCH issues/comments/(\d+)", request):
    state["comments"][int(found[1])]["body"] = body
else:
    sys.exit(f"gh: Not Found: {request}")
file.write_text(json.dumps(state))
if given.jq:
    subprocess.run(["jq", "--raw-output", given.jq], input=json.dumps(answer), text=True, check=True)
