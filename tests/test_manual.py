"""The examples in the README and the manual, run against a real server.

Python blocks, curl commands, scenarios in JSON and the commands that read a checkpoint are run, in
the order of their page. Other `eupas` commands are parsed, so that their options must exist.
"""

import json
import re
import shlex
import subprocess

import pytest
import typer.main
from typer.testing import CliRunner

from eupas.cli import cli
from tests import needs
from tests.servers import finished, serve

PAGES = [needs.ROOT / "README.md", *sorted(needs.ROOT.glob("docs/*.md"))]
OWN_CITY = {"library.md", "tutorial.md"}
"""Pages about a city of their own, which the tests of the library and of `eupas build` follow."""

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
ADDRESS = re.compile(r"(http://)?(localhost|127\.0\.0\.1):8000")
READERS = {"attack", "brief", "evaluate", "export", "forecast"}


@pytest.fixture(scope="module")
def server(checkpoint_dir):
    with serve(checkpoint_dir) as server:
        yield server


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in OWN_CITY], ids=lambda page: page.name
)
def test_examples(page, server, checkpoint_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        code = ADDRESS.sub(server.url, code).replace("Client()", f"Client({server.url!r})")
        if language == "python":
            if "crimes.csv.gz" in code:
                link_st_louis(tmp_path)
            assert code.count("Client(") == len(re.findall(f"Client\\(.{server.url}", code))
            exec(compile(code, page.name, "exec"), variables)
        elif language == "json" and '"scenario"' in code:
            finished(server.http, server.http.post("/predict/crime", json=json.loads(code)))
        elif language in ("sh", "bash"):
            for line in code.replace("\\\n", " ").splitlines():
                run(shlex.split(line, comments=True), server, checkpoint_dir)


def link_st_louis(folder):
    for path in needs.shared("history/st-louis").iterdir():
        if not (folder / path.name).exists():
            (folder / path.name).symlink_to(path)


def run(words, server, checkpoint_dir):
    match words:
        case ["curl", *arguments]:
            assert any(argument.startswith(server.url) for argument in arguments), words
            curl = [needs.program("curl"), "--silent", "--fail-with-body", "--noproxy", "*"]
            result = subprocess.run([*curl, *arguments], capture_output=True, text=True)
            assert result.returncode == 0, (words, result.stdout)
        case [program, command, *arguments] if program.rpartition("/")[2] == "eupas":
            if command in READERS:
                result = CliRunner().invoke(cli, [command, str(checkpoint_dir), *arguments[1:]])
                assert result.exit_code == 0, (words, result.output, result.exception)
            elif command != "--help":
                typer.main.get_command(cli).commands[command].make_context(command, arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link
