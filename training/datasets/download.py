"""Pinned files from a host, a mirror URL or a mirror folder, verified and cached."""

import hashlib
import os
from pathlib import Path

import httpx

from eupas.model.errors import EupasError
from eupas.model.storage.atomic import replacing

HOST = "https://raw.githubusercontent.com"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "eupas"


def download(relative: str, sha256: str, mirror: str | None) -> Path:
    """The cached copy of `relative`, fetched first unless it is there and whole."""
    cached = cache_folder() / relative
    if cached.is_file() and hashlib.sha256(cached.read_bytes()).hexdigest() == sha256:
        return cached
    source = mirror or HOST
    data = _read(source, relative)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise EupasError(
            f"{relative} from {source} does not match its pinned checksum. Try another --mirror."
        )
    with replacing(cached) as staged:
        staged.write_bytes(data)
    return cached


def _read(source: str, relative: str) -> bytes:
    if not source.startswith(("http://", "https://")):
        path = Path(source).expanduser() / relative
        if not path.is_file():
            raise EupasError(f"The --mirror folder {source} does not hold {relative}.")
        return path.read_bytes()
    url = f"{source.rstrip('/')}/{relative}"
    try:
        response = httpx.get(url, follow_redirects=True, timeout=httpx.Timeout(60, connect=10))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        fault = f"there is no network connection to it ({error})"
    else:
        if response.is_success:
            return response.content
        fault = f"the server answered {response.status_code}"
    raise EupasError(
        f"Could not download {url}: {fault}. Pass --mirror with a folder or URL that holds a copy."
    )
