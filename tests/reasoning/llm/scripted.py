"""A loopback server that does what a test tells it to, for the faults that a real one will not show on demand."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG_UP = object()


def says(text, **more):
    return 200, {"choices": [{"message": {"content": text}}], **more}


def refuses(status, message="no", **headers):
    return status, {"error": {"message": message}}, headers


def prompt_of(body):
    return body["messages"][0]["content"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(200, {"data": [{"id": name, **self.server.details} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.requests.append(body)
            self.server.keys.add(self.headers["Authorization"])
        if (reply := self.server.script(body)) is not HANG_UP:
            self.send(*reply)

    def send(self, status, content, headers=()):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **dict(headers),
            }.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def scripted(script, models=("scripted",)):
    """`script` turns a request's body into a reply, and may be replaced. The server keeps its `requests`."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.script, server.models, server.requests, server.keys = script, models, [], set()
        server.details = {}
        server.lock, server.url = threading.Lock(), f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
