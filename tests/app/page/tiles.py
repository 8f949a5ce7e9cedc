"""A base map on loopback: a style, and tiles of one colour."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from threading import Thread

import numpy as np
from matplotlib.image import imsave

TILE_COLOUR = "rgb(255, 0, 255)"


class Tiles(BaseHTTPRequestHandler):
    def do_GET(self):
        body = BytesIO()
        if self.path.endswith(".png"):
            imsave(body, np.full((256, 256, 3), (255, 0, 255), np.uint8), format="png")
        elif self.path.startswith("/style.json"):
            source = {
                "type": "raster",
                "tiles": [f"http://{self.headers['Host']}/{{z}}/{{x}}/{{y}}.png"],
                "attribution": '<a href="x" onclick="window.hacked = 1">&copy; Tile makers</a>',
            }
            layers = [{"id": "streets", "type": "raster", "source": "s"}]
            style = {"version": 8, "sources": {"s": source}, "layers": layers}
            body.write(json.dumps(style).encode())
        self.server.keys_seen += "Authorization" in self.headers
        self.send_response(200 if body.getvalue() else 404)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()
        self.wfile.write(body.getvalue())

    def log_message(self, *arguments):
        pass


@contextmanager
def tile_server():
    """Fails if it is sent the service's API key."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        server.keys_seen = 0
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
        assert not server.keys_seen
