"""What threads must take turns at."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

LOCK = threading.RLock()


@contextmanager
def taking_turns() -> Iterator[None]:
    """For calls that change the process's warning filters or BLAS threads, and then restore them.

    Scikit-learn, pandas, pyproj and some of shapely do. Two threads at once would each put back
    the other's change, which would then last.
    """
    with LOCK:
        yield
