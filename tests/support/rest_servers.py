"""REST APIs on loopback: the example's workshop, and one that answers as a test tells it to."""

import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import uvicorn

from tests.support.command import eventually
from tests.support.loopback import LoopbackHttpServer


@contextmanager
def serving(app):
    """Serve an ASGI app from a thread, and yield its URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        eventually(lambda: server.started)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


class ScriptedApi(LoopbackHttpServer):
    """Keeps each request but HEAD. `answer(request)` returns its status, its body and any headers."""

    def __init__(self, answer=lambda request: (200, {})):
        super().__init__(_Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = answer
        self.requests = []


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_error(404)

    def do_GET(self):
        content = self.rfile.read(int(self.headers["Content-Length"] or 0))
        request = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, content=content)
        self.server.requests.append(request)
        status, body, *headers = self.server.answer(request)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(*headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass
