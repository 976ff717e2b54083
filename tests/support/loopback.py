"""Starts and stops a test server on loopback."""

import threading
from http.server import ThreadingHTTPServer


class LoopbackServer:
    """A mixin for a `socketserver` server. It takes a free port, and serves from a thread inside a `with` block."""

    daemon_threads = True

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class LoopbackHttpServer(LoopbackServer, ThreadingHTTPServer):
    pass
