"""What threads must take turns at."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SCIKIT_LEARN = threading.RLock()


@contextmanager
def using_scikit_learn() -> Iterator[None]:
    """It changes the process's warning filters and BLAS threads, and then puts back what it found.

    Two threads at once would each put back the other's change, which would then last.
    """
    with _SCIKIT_LEARN:
        yield
