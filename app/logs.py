"""Logs as one JSON object a line, on standard error."""

import logging
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import lru_cache
from time import gmtime, strftime, time

from pydantic_core import to_json

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonHandler(logging.Handler):
    """Adds `extra={"fields": {...}}` to the line, and blanks the secrets wherever they appear."""

    def __init__(self, secrets: Sequence[str]) -> None:
        super().__init__()
        self._secrets = secrets

    def emit(self, record: logging.LogRecord) -> None:
        fields = dict(getattr(record, "fields", {}))
        if record.exc_info:
            fields["traceback"] = logging.Formatter().formatException(record.exc_info)
        # A path from the file system may hold lone surrogates, which JSON cannot.
        texts = {"message": record.getMessage(), **fields}
        self.write(record.levelname.lower(), {k: _encodable(v) for k, v in texts.items()})

    def write(self, level: str, fields: Mapping[str, object]) -> None:
        second, ms = divmod(int(time() * 1_000), 1_000)
        stamp = f"{_clock(second)}.{ms:03}+00:00"
        line = {"time": stamp, "level": level, "request_id": request_id.get(), **fields}
        for secret in self._secrets:
            for name, value in line.items():
                if isinstance(value, str) and secret in value and name not in ("time", "level"):
                    line[name] = value.replace(secret, "***")
        with suppress(OSError):  # A full disk or a closed pipe must not stop the service.
            sys.stderr.write(to_json(line, ensure_ascii=True, fallback=str).decode() + "\n")


def info(log: logging.Logger, message: str, fields: Mapping[str, object]) -> None:
    """`log.info` with fields, but without the record, which costs more than a read does."""
    if log.isEnabledFor(logging.INFO):
        for handler in logging.root.handlers:
            if isinstance(handler, JsonHandler):
                handler.write("info", {"message": message, **fields})


def configure(level: str, secrets: Sequence[str]) -> None:
    logging.basicConfig(handlers=[JsonHandler(secrets)], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger(__package__).setLevel(level.upper())


@lru_cache(maxsize=1)
def _clock(second: int) -> str:
    return strftime("%Y-%m-%dT%H:%M:%S", gmtime(second))


def _encodable(value: object) -> object:
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
