"""A TCP forwarder on loopback, which stands for a provider's DNS name or for a slow link."""

import socket
import time
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread


class _Forward(BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target)) as far:
            replies = Thread(target=self._copy, args=(far, self.request), daemon=True)
            replies.start()
            self._copy(self.request, far)
            replies.join()

    def _copy(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(2**16):
                time.sleep(8 * len(data) / self.server.bits_per_second)
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


@contextmanager
def forwarder(redis, bits_per_second=float("inf")):
    """`url` leads to `redis`. Set `target` to another port, and only new connections go there."""
    with ThreadingTCPServer(("127.0.0.1", 0), _Forward) as server:
        server.daemon_threads = True
        server.target, server.bits_per_second = redis.port, bits_per_second
        server.url = redis.url.replace(f":{redis.port}", f":{server.server_address[1]}")
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
