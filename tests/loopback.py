"""The HTTP server that the stand-ins for Jev and the model APIs are built on."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class LoopbackServer(ThreadingHTTPServer):
    """Serves within a `with` block. Subclasses define `post(exchange, raw_body)`."""

    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Exchange)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"

    def get(self, exchange):
        exchange.reply(404, {}, [])

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(OSError):
            self.server.get(self)

    def do_POST(self):
        size = int(self.headers["content-length"])
        # A client may give up at any point.
        if len(raw := self.rfile.read(size)) == size:
            with suppress(OSError):
                self.server.post(self, raw)

    def reply(self, status, headers, chunks):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.writelines(chunks)

    def log_message(self, *_):
        pass
