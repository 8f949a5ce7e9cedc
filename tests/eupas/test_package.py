"""`import eupas`: what it loads, and what an editor and a type checker see."""

import subprocess
import sys

import jedi
import pytest

import eupas

HEAVY = {"fastapi", "geopandas", "matplotlib", "pandas", "pyarrow", "redis", "sklearn", "torch"}
READS = """
import eupas
model = eupas.load(sys.argv[1])
model.predict("crime"), model.forecast("crime"), model.trends("crime"), model.effects("crime")
model.similar(7), model.rates("crime", "population"), model._repr_html_()
try:
    model.explain("crimes", 7)
except eupas.NotFoundError:
    pass
"""


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import eupas.cli; dir(eupas)", {"httpx", "numpy", "pydantic", *HEAVY}),
        (f"from eupas import {', '.join(eupas.__all__)}\n{READS}", HEAVY),
        (f"{READS}\nmodel.to_frame(3), eupas.generate(20)", {"torch"}),
    ],
    ids=["the package", "reads", "frames"],
)
def test_imports_stay_light(code, absent, checkpoint_dir):
    command = [sys.executable, "-c", f"import sys\n{code}\nprint(*sys.modules)", checkpoint_dir]
    assert not absent.intersection(subprocess.check_output(command, text=True).split())


def test_the_lazy_names_complete_at_a_prompt_and_in_an_editor():
    assert {name for name in dir(eupas) if not name.startswith("_")} == set(eupas.__all__)
    assert all(getattr(eupas, name).__name__ == name for name in eupas.__all__)
    assert not hasattr(eupas, "biuld")
    project = jedi.Project(eupas.__path__[0] + "/..")

    def offered(code):
        script = jedi.Script(code, project=project, environment=jedi.InterpreterEnvironment())
        return {completion.name for completion in script.complete()}

    assert offered("import eupas\neupas.") >= set(eupas.__all__)
    assert offered("import eupas\neupas.train(city).") >= {"forecast", "save", "to_frame"}
