from contextlib import ExitStack

import pytest

from tests import servers
from tests.app import faulty


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def replica(stack, checkpoint_dir, redis):
    """Starts an API process that has no worker."""
    return lambda: stack.enter_context(
        servers.serve(checkpoint_dir, "--redis", redis.url, "--no-worker")
    )


@pytest.fixture
def worker(stack, checkpoint_dir, redis, gate):
    """Starts a worker process."""
    return lambda **settings: stack.enter_context(
        servers.worker(checkpoint_dir, "--redis", redis.url, module=faulty.MODULE, **settings)
    )
