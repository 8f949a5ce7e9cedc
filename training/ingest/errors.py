"""Errors that say which section they are about."""

from collections.abc import Iterator
from contextlib import contextmanager

from eupas.model.errors import EupasError


class SectionError(EupasError):
    """Its message starts with the section's name."""


@contextmanager
def in_section(name: str) -> Iterator[None]:
    try:
        yield
    except SectionError:
        raise
    except EupasError as error:
        raise SectionError(f"{name}: {error}") from None
