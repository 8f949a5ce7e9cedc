"""Who may ask: the API key, and the checks that keep other websites away from a local service."""

import hashlib
import hmac
import re
from functools import lru_cache

from .. import problems
from ..messages import Call, Handler, Headers, Reply
from ..schemas import Problem
from ..settings import ServiceSettings, is_loopback

PUBLIC_PATHS = frozenset({"/", "/docs", "/openapi.json", "/healthz", "/readyz", "/favicon.ico"})
PUBLIC_FOLDERS = ("/page/", "/docs/")
"""These hold no data, and a browser must load them before it can send a key."""

_HOST = re.compile(rb"(?:\[([0-9a-f:]+)\]|([\w.-]+))(?::\d*)?")

_FOREIGN_HOST = Problem.of(
    403,
    "This service listens on loopback and refuses other names in the Host header. Use localhost, "
    "or list the name in EUPAS_ALLOWED_HOSTS.",
)
_CROSS_SITE = Problem.of(403, "This service refuses requests that another website makes.")
_NO_KEY = Problem.of(
    401, "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`."
)


class Guard:
    def __init__(self, handle: Handler, settings: ServiceSettings) -> None:
        self._handle = handle
        self._local = is_loopback(settings.host)
        self._hosts = {"127.0.0.1", *settings.allowed_hosts}
        self._knows = lru_cache(maxsize=16)(self._is_known)
        key = settings.api_key
        self._key = _fingerprint(key.get_secret_value().encode()) if key else None

    async def __call__(self, call: Call) -> Reply:
        if problem := self._refusal(call):
            challenge = {b"www-authenticate": b"Bearer"} if problem is _NO_KEY else None
            return problems.reply(problem, challenge)
        return await self._handle(call)

    def _refusal(self, call: Call) -> Problem | None:
        scope, headers = call.scope, call.headers
        if self._local and not self._knows(headers.get(b"host", b"")):
            return _FOREIGN_HOST
        if scope["path"] in PUBLIC_PATHS or scope["path"].startswith(PUBLIC_FOLDERS):
            return None
        if self._local and _is_cross_site(scope["method"], headers):
            return _CROSS_SITE
        if self._key and not hmac.compare_digest(self._key, _fingerprint(_key_in(headers))):
            return _NO_KEY
        return None

    def _is_known(self, host_header: bytes) -> bool:
        match = _HOST.fullmatch(host_header.lower())
        host = (match[1] or match[2]).decode() if match else ""
        return host in self._hosts or is_loopback(host)


def _is_cross_site(method: str, headers: Headers) -> bool:
    if method == "GET" and headers.get(b"sec-fetch-dest") == b"document":
        return False  # A person followed a link.
    if headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site"):
        return True
    origin = headers.get(b"origin")
    return origin is not None and origin.partition(b"://")[2] != headers[b"host"]


def _key_in(headers: Headers) -> bytes:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    return token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")


def _fingerprint(key: bytes) -> bytes:
    """Equal in length for all keys, so that the comparison's time does not reveal even that."""
    return hashlib.sha256(key).digest()
