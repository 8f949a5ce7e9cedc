import os
import shutil
import subprocess
import sys

import pytest

from eupas.app.version import CODE_VERSION, FOLDERS, hash_source
from tests import needs


def python(script, **options):
    return subprocess.check_output([sys.executable, "-c", script], text=True, **options)


def test_the_hashed_folders_hold_all_the_code_that_the_service_loads():
    script = """
import sys, eupas.app.run, eupas.app.jobs.redis_backend, eupas.app.jobs.worker
eupas.app.jobs.models.LoadedModels("cpu")
print(*(m.__file__ for name, m in sys.modules.items() if name.startswith("eupas.")), sep="\\n")
"""
    hashed = {str(path) for folder in FOLDERS for path in folder.rglob("*.py")}
    loaded = set(python(script).splitlines())
    assert loaded and loaded <= hashed


def test_an_edit_or_a_move_changes_the_hash_and_line_endings_do_not(tmp_path):
    path = tmp_path / "heads" / "a.py"
    path.parent.mkdir()
    hashes = []
    for source in (b"x = 1\n", b"x = 1\r\n", b"x = 2\n"):
        path.write_bytes(source)
        hashes.append(hash_source([tmp_path]))
    path.rename(path.with_name("b.py"))
    assert hashes[0] == hashes[1]
    assert len({*hashes, hash_source([tmp_path])}) == 3


def test_a_folder_without_source_is_refused(tmp_path):
    with pytest.raises(RuntimeError, match="no source"):
        hash_source([FOLDERS[0], tmp_path])


def test_the_wheel_has_the_checkouts_hash_until_its_code_changes(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("app", "eupas", "model", "training"):
        shutil.copytree(needs.ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(needs.ROOT / name, source)
    python("from setuptools.build_meta import build_wheel; build_wheel('dist')", cwd=source)
    shutil.unpack_archive(next(source.glob("dist/*.whl")), site, "zip")

    def installed():
        script = "from eupas.app.version import CODE_VERSION; print(CODE_VERSION, end='')"
        return python(script, cwd=site, env=os.environ | {"PYTHONPATH": str(site)})

    versions = [installed()]
    for folder in ("app", "model"):
        with (site / "eupas" / folder / "errors.py").open("a") as file:
            file.write("CHANGED = True\n")
        versions.append(installed())
    assert versions[0] == CODE_VERSION and len(set(versions)) == 3
