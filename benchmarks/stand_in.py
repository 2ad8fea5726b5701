"""A stand-in for an LLM server, on loopback. Whatever is measured with it is a simulated result."""

import json
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    delay = 0.0


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        self._send({"data": [{"id": "stand-in"}]})

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(self.server.delay)
        self._send({"choices": [{"message": {"content": "AB"[zlib.crc32(request) % 2]}}]})

    def _send(self, reply: object) -> None:
        body = json.dumps(reply).encode()
        with suppress(ConnectionError):  # the asker may have been killed
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def stand_in_server(delay: float = 0.0) -> Iterator[str]:
    """The base URL of a server that takes `delay` seconds over every request, and answers A or B without reading it."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.delay = delay
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
