"""Clients that say nothing or say it slowly, against a real server whose patience is a second."""

import asyncio
import socket
import time
from threading import Thread

import pytest
import uvicorn

from eupas.app import connections

GET = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"


def post(length):
    return b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length


async def app(scope, receive, send):
    while (await receive()).get("more_body"):
        pass
    await asyncio.sleep(2 if scope["path"] == "/slow" else 0)
    await send({"type": "http.response.start", "status": 204})
    await send({"type": "http.response.body"})


@pytest.fixture(scope="module")
def address():
    config = uvicorn.Config(
        app, http=connections.ImpatientProtocol, lifespan="off", ws="none", log_config=None
    )
    server = uvicorn.Server(config)
    with pytest.MonkeyPatch.context() as patch, socket.create_server(("127.0.0.1", 0)) as listener:
        patch.setattr(connections, "PATIENCE_SECONDS", 1.0)
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        yield listener.getsockname()
        server.should_exit = True
        thread.join()


@pytest.fixture
def client(address):
    with socket.create_connection(address, timeout=30) as client:
        yield client


def test_a_silent_connection_is_closed(client):
    assert client.recv(1) == b""


@pytest.mark.parametrize(
    ("start", "drip"),
    [
        (b"GET / HTTP/1.1\r\nX-Slow: ", b"a"),
        (GET + b"GET / HTTP/1.1\r\nX-Slow: ", b"a"),
        (GET, b"\r\n"),
        (post(10_000), b" "),
        (b"GET / HTTP/1.1\r\nX-Long: ", b"a" * 2**19),
    ],
    ids=["headers", "a second request", "blank lines", "body", "endless header"],
)
def test_a_request_that_never_ends_is_cut_off(client, start, drip):
    client.sendall(start)
    with pytest.raises(ConnectionError):
        for _ in range(300):
            time.sleep(0.1)
            client.sendall(drip)


def test_a_slow_answer_and_a_steady_upload_may_outlast_the_patience(client):
    client.sendall(GET.replace(b"/", b"/slow", 1))
    assert client.recv(1_000).startswith(b"HTTP/1.1 204")
    client.sendall(post(30 * 10_000))
    for _ in range(30):
        client.sendall(b" " * 10_000)
        time.sleep(0.05)
    assert client.recv(1_000).startswith(b"HTTP/1.1 204")
