"""A server over a SQLite file, on the standard library alone. A test's `twist.py` changes any of its names.

It speaks stdio, or HTTP on a loopback port that it prints.
"""

import json
import sqlite3
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

database = sqlite3.connect(sys.argv[1], isolation_level=None)
about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}
TEXT = {"type": "string"}
tools = [
    {"name": name, "inputSchema": {"type": "object", "properties": properties}}
    for name, properties in {
        "sql": {"text": TEXT, "path": TEXT},
        "take": {"name": TEXT, "count": {"type": "integer"}, "why": TEXT},
    }.items()
]
META = "io.modelcontextprotocol/"
stateless_versions = None
"""The versions to advertise. If this is a list, the server speaks only stateless MCP."""
request = {}


class AsksForInput(Exception):
    pass


def text(value):
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}]}


def plain(name, arguments):
    if name == "take":
        database.execute("UPDATE bin SET stock = stock - :count WHERE name = :name", arguments)
        return text("Taken.")
    return text(database.execute(arguments["text"]).fetchall())


call = plain


def ask(method, **params):
    """Send a request to the client, in the style of this server's protocol version."""
    if stateless_versions:
        key, answers = json.dumps(params), json.loads(request.get("requestState", "{}"))
        answers |= request.get("inputResponses", {})
        if key not in answers:
            raise AsksForInput({key: {"method": method, "params": params}}, json.dumps(answers))
        return answers[key]
    send({"jsonrpc": "2.0", "id": "asked", "method": method, "params": params})
    return json.loads(sys.stdin.readline())["result"]


def reply_to(message):
    global request
    method, request = message["method"], message.get("params", {})
    if stateless_versions and request.get("_meta", {}).get(f"{META}protocolVersion") not in stateless_versions:
        data = {"supported": stateless_versions}
        return {"error": {"code": -32022, "message": "Unsupported protocol version", "data": data}}
    if method == "initialize":
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "server/discover":
        return {"result": {"resultType": "complete", "supportedVersions": stateless_versions, **about}}
    if method == "tools/list":
        return {"result": {"tools": tools}}
    try:
        return {"result": call(request["name"], request["arguments"])}
    except AsksForInput as asked:
        requests, state = asked.args
        return {"result": {"resultType": "input_required", "inputRequests": requests, "requestState": state}}
    except sqlite3.Error as error:
        return {"error": {"code": -32603, "message": str(error), "data": {"sqlite": error.sqlite_errorname}}}


def encode(message):
    return json.dumps(message).encode()


def out(data):
    sys.stdout.buffer.write(data)
    sys.stdout.flush()


def send(message):
    out(encode(message) + b"\n")


class Http(BaseHTTPRequestHandler):
    """A result comes as an event stream, and an error as JSON with the status 400."""

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, kind, body = 202, "application/json", b""
        if "id" in message:
            reply = {"jsonrpc": "2.0", "id": message["id"], **reply_to(message)}
            status, body = 400, encode(reply)
            if "result" in reply:
                status, kind, body = 200, "text/event-stream", b"event: message\ndata: " + body + b"\n\n"
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)


exec(Path("twist.py").read_text())
if sys.argv[2:] == ["http"]:
    server = HTTPServer(("127.0.0.1", 0), Http)
    print(server.server_port, flush=True)
    server.serve_forever()
for line in sys.stdin:
    if "id" in (message := json.loads(line)):
        send({"jsonrpc": "2.0", "id": message["id"], **reply_to(message)})
