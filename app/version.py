"""What identifies the running code."""

import hashlib
from importlib.metadata import version
from pathlib import Path

VERSION = version("eupas")


def _hash_source() -> str:
    root = Path(__file__).parent.parent
    paths = sorted(p for package in ("app", "model") for p in (root / package).rglob("*.py"))
    source = "".join(path.read_text(encoding="utf-8") for path in paths)
    return hashlib.sha256(source.encode()).hexdigest()[:8]


CODE_VERSION = f"{VERSION}+{_hash_source()}"
"""Installs from two commits can share a release number, and must not share cached answers."""
