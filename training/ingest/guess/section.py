"""One section of city.toml as it is being written."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from textwrap import wrap

from ..parsing.text import clean

Value = str | float | list["Value"] | dict[str, "Value"]

_MAX_ALTERNATIVES = 4


@dataclass(frozen=True)
class Option:
    value: Value
    comment: str = ""
    caveat: str = ""


@dataclass
class Section:
    title: str
    lines: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    keys: dict[str, Value] = field(default_factory=dict)

    def set(self, key: str, value: Value, comment: str = "") -> None:
        self.keys[key] = value
        self.lines.append(_line(key, value, comment))

    def offer(self, key: str, value: Value, comment: str = "") -> None:
        self.lines.append("# " + _line(key, value, comment))

    def doubt(self, sentence: str, detail: str = "") -> None:
        """The detail is for the terminal. In the file, the lines below show it."""
        self.doubts.append(f"[{self.title}] {sentence} {detail}".strip())
        self.lines += [f"# {line}" for line in wrap(clean(f"CHECK: {sentence}"), 96)]

    def choose(self, key: str, options: Sequence[Option], if_none: str = "") -> None:
        """Set the first option, and list the others for the user to judge."""
        if not options:
            self.doubt(f"Fill in `{key}`: {if_none}")
            self.offer(key, "")
            return
        best, *others = options[: 1 + _MAX_ALTERNATIVES]
        if others:
            listed = " or ".join(toml(other.value) for other in others)
            self.doubt(f"More than one `{key}` fits.", f"Chose {toml(best.value)} over {listed}.")
        if best.caveat:
            self.doubt(best.caveat)
        self.set(key, best.value, best.comment)
        for other in others:
            self.offer(key, other.value, other.comment)

    def text(self) -> str:
        return "\n".join([f"[{self.title}]", *self.lines])


def toml(value: Value) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{toml_key(k)} = {toml(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml(key)


def _line(key: str, value: Value, comment: str) -> str:
    printable = "".join(filter(str.isprintable, comment))
    return f"{key} = {toml(value)}" + (f"  # {printable}" if comment else "")
