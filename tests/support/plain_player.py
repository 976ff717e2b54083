"""A command that plays a JSON file of steps, and starts quickly. A step with `print` goes to stdout."""

import json
import os
import sys
from pathlib import Path
from urllib.request import Request, urlopen

HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

for step in json.loads(Path(sys.argv[1]).read_text()):
    if "print" in step:
        print(step["print"])
        continue
    name, arguments = (
        ("message_user", {"text": step["say"]}) if "say" in step else (step["tool"], step.get("arguments"))
    )
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments or {}}}
    urlopen(Request(os.environ["THINKINGBOX_MCP_URL"], json.dumps(body).encode(), HEADERS)).close()
