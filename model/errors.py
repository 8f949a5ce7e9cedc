"""Faults that a user can mend. The command line prints them and the service returns them."""

from collections.abc import Iterable
from difflib import get_close_matches


class EupasError(Exception):
    """A bad file, setting or request. The message names the cause and the remedy."""


class NotFoundError(EupasError):
    """A region, target, table or category that the city does not have."""


class ArgumentError(EupasError, ValueError):
    """An argument of the wrong type, or outside its range. The message starts with its name."""


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice closest to `name`, or else lists the first few."""
    known = {choice.casefold(): choice for choice in choices}
    # Matching is quadratic in the text and linear in the choices, and both come from users.
    if len(known) <= 5_000 and (close := get_close_matches(name.casefold()[:80], known, n=1)):
        return f"Did you mean {known[close[0]]!r}?"
    shown = [repr(choice) for choice in list(known.values())[:12]]
    more = " and others" if len(known) > len(shown) else ""
    return f"Choose from {', '.join(shown)}{more}." if shown else "There are none."


def not_found(kind: str, name: str, choices: Iterable[str]) -> NotFoundError:
    return NotFoundError(f"Unknown {kind} {name!r}. {suggest(name, choices)}")
