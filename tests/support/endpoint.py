"""A model endpoint on loopback, in all three wire formats, whose answers a test scripts."""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from tests.support import streams, wires
from tests.support.loopback import LoopbackHttpServer
from tests.support.wires import WIRES, Answer, history

_PROVIDERS = {"chat": "openai-compatible", "responses": "openai", "messages": "anthropic"}


@dataclass
class Http:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Stream:
    parts: object
    """Each is an event of `streams`, raw bytes, or `DROP`. A generator may wait between them."""
    content_type: str = "text/event-stream"


DROP = object()


def error(status, message, **headers):
    return Http(status, {"error": {"message": message}}, headers)


def says(text, ending=None, **more):
    return Answer(text, ending=ending, **more)


def calls(*pairs, text=None, call_id="call", **more):
    """Each pair is a tool and its arguments, as a dict or as raw text."""
    return Answer(text, [(call_id, tool, a if isinstance(a, str) else json.dumps(a)) for tool, a in pairs], **more)


def turn_of(step, call_id="call"):
    return says(step["say"]) if step.get("say") else calls((step["tool"], step["arguments"]), call_id=call_id)


def replaying(solutions):
    """Answer with the steps listed under the opening, and then hang up."""

    def answer(request):
        said = history(request)
        steps, done = solutions[said[0][1]], sum(kind in ("assistant", "call") for kind, _ in said)
        return turn_of(steps[done]) if done < len(steps) else calls(("end_conversation", {}))

    return answer


class Endpoint(LoopbackHttpServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(_Handler)
        self.requests, self.bodies, self.headers, self.paths, self.remember = [], [], [], [], True
        self.connections = 0
        self.answer = lambda request: calls(("end_conversation", {}))
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.speak("chat")

    def speak(self, wire):
        self.model = f"{_PROVIDERS[wire]}/org/some-model"
        self.flags = ["-m", self.model, "--base-url", self.url]

    def flags_as(self, role):
        return [f"--{role}-model", self.model, f"--{role}-base-url", self.url]

    def script(self, *answers):
        """These in turn, and then what it answered before."""
        remaining, otherwise = list(answers), self.answer
        self.answer = lambda request: remaining.pop(0) if remaining else otherwise(request)

    def process_request(self, request, client_address):
        self.connections += 1
        super().process_request(request, client_address)

    def handle_error(self, request, client_address):
        pass  # A client that has given up.


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(sent)
        if self.server.remember:
            self.server.requests.append(request)
            self.server.bodies.append(sent)
            self.server.headers.append(self.headers)
            self.server.paths.append(self.path)
        answer = self._answer(request)
        if answer is DROP:
            self.close_connection = True
            return
        if isinstance(answer, Stream):
            self._stream(answer)
            return
        body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def _stream(self, stream):
        self.send_response(200)
        self.send_header("Content-Type", stream.content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for part in stream.parts:
            if part is DROP:
                self.close_connection = True
                return
            data = part if isinstance(part, bytes) else streams.encoded(part)
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

    def _answer(self, request):
        wire = next((name for name, path in WIRES.items() if self.path.endswith(path)), None)
        if wire is None:
            return Http(404)
        if objection := wires.objection(wire, request):
            return error(400, objection)
        answer = self.server.answer(request)
        if not isinstance(answer, Answer):
            return answer
        body = getattr(wires, wire)(answer)
        if not request.get("stream"):
            return Http(200, body)
        with_usage = bool(request.get("stream_options", {}).get("include_usage"))
        return Stream([b"".join(map(streams.encoded, streams.events(wire, body, with_usage=with_usage)))])

    def log_message(self, *arguments):
        pass
