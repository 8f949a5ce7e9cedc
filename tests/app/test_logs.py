import json
import subprocess
import sys

import pytest

SCRIPT = """
import logging, sys
from eupas.app import catalog, logs
from eupas.app.middleware import observe

logs.configure(sys.argv[1], secrets=[])
for log in (catalog.log, observe.log):
    log.info(""), log.warning(""), log.error("")
logging.getLogger("app").info("another program's")
"""


@pytest.mark.parametrize(
    ("level", "shown"), [("info", ["info", "warning", "error"]), ("error", ["error"])]
)
def test_the_level_reaches_the_services_loggers_and_no_others(level, shown):
    result = subprocess.run([sys.executable, "-c", SCRIPT, level], capture_output=True, check=True)
    assert [json.loads(line)["level"] for line in result.stderr.splitlines()] == shown * 2
