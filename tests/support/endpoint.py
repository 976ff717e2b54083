"""An OpenAI-compatible chat endpoint on loopback, whose answers a test scripts."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Http:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


DROP = object()


def says(text, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": text, **fields}
    return Http(200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


def calls(*pairs, text=None, call_id="call", **fields):
    """Each pair is a tool and its arguments, as a dict or as raw text."""
    sent = [
        {
            "id": call_id,
            "type": "function",
            "function": {"name": tool, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for tool, a in pairs
    ]
    return says(text, "tool_calls", tool_calls=sent, **fields)


def turn_of(step):
    return says(step["say"]) if step.get("say") else calls((step["tool"], step["arguments"]))


def turns_taken(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def replaying(solutions):
    """Answer with the steps listed under the opening, and then hang up."""

    def answer(request):
        steps = solutions[next(message["content"] for message in request["messages"] if message["role"] == "user")]
        done = turns_taken(request)
        return turn_of(steps[done]) if done < len(steps) else calls(("end_conversation", {}))

    return answer


class Endpoint(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.keys, self.remember = [], [], True
        self.answer = lambda request: calls(("end_conversation", {}))
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = ["-m", "openai-compatible/org/some-model", "--base-url", self.url]

    def script(self, *answers):
        """These in turn, and then what it answered before."""
        remaining, otherwise = list(answers), self.answer
        self.answer = lambda request: remaining.pop(0) if remaining else otherwise(request)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # A client that has given up.


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.remember:
            self.server.requests.append(request)
            self.server.keys.append(self.headers["Authorization"])
        answer = self.server.answer(request) if self.path == "/v1/chat/completions" else Http(404)
        if answer is DROP:
            self.close_connection = True
            return
        body = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
