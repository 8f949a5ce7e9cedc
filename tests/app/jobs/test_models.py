import subprocess
import sys

from tests import needs

FIRST_JOBS = """
import pathlib, sys
from eupas.app.jobs.models import LoadedModels
from eupas.app.jobs.records import Task
from eupas.model.storage.checkpoint import load_checkpoint
from tests.model.questions.examples import EACH, SCENARIO, request_for

checkpoint, models = load_checkpoint(pathlib.Path(sys.argv[1])), LoadedModels("cpu")
models.load(checkpoint)
before = set(sys.modules)
for question in EACH:
    if question.job:
        request = request_for(question, checkpoint.city)
        request = request if question.is_job(request) else SCENARIO
        models.compute(Task.of(checkpoint.digest, question, request), lambda fraction: None)
print(*(name for name in set(sys.modules) - before if name.startswith(("eupas", "sklearn"))))
"""


def test_a_worker_imports_its_functions_before_the_first_job(checkpoint_dir):
    command = [sys.executable, "-c", FIRST_JOBS, checkpoint_dir]
    assert subprocess.check_output(command, text=True, cwd=needs.ROOT).split() == []
