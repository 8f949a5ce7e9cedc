"""The servers that `benchmarks.read_speed` compares with. Both return EUPAS's own answers.

    python benchmarks/read_peers.py bare|litserve ANSWERS.json PORT

It imports nothing of EUPAS, so that it runs under any interpreter that has the peer.
"""

import json
import signal
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Response

PEER, ANSWERS_PATH, PORT = sys.argv[1:]
ANSWERS = {key: text.encode() for key, text in json.loads(Path(ANSWERS_PATH).read_text()).items()}


def fixed_bytes(answer: bytes):
    async def route() -> Response:
        return Response(answer, media_type="application/json")

    return route


def run_bare() -> None:
    app = FastAPI(openapi_url=None)
    for key, answer in ANSWERS.items():
        if key.endswith(" 0"):
            method = "GET" if key == "embedding 0" else "POST"
            app.add_api_route(f"/{key.split()[0]}", fixed_bytes(answer), methods=[method])
    uvicorn.run(app, host="127.0.0.1", port=int(PORT), access_log=False)


if PEER == "litserve":
    import litserve

    # At module level, where LitServe's worker process can import it.
    class Lookup(litserve.LitAPI):
        def predict(self, request: dict[str, str]) -> bytes:
            return ANSWERS[request["key"]]

        def encode_response(self, output: bytes) -> Response:
            return Response(output, media_type="application/json")


def run_litserve() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it ends its workers.
    server = litserve.LitServer(Lookup(), accelerator="cpu")
    server.run(host="127.0.0.1", port=PORT, log_level="warning", generate_client_file=False)


if __name__ == "__main__":
    {"bare": run_bare, "litserve": run_litserve}[PEER]()
