"""Real parts that a user's machine may lack. In CI a missing one fails the test."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("EUPAS_TEST_DATA", ROOT.parent / "shared"))


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def program(name):
    return shutil.which(name) or missing(name)


def shared(relative):
    path = SHARED / relative
    return path if path.exists() else missing(path)
