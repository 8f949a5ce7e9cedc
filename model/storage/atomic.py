"""Replaces an output whole, with one writer at a time.

A writer takes a lock beside the output, works in a staging folder there, and renames the result
into place. The system frees the lock of a writer that dies. Readers take none.
"""

import hashlib
import logging
import os
import shutil
import stat
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import EupasError

log = logging.getLogger(__name__)

LOCK_SECONDS = 600
_RENAME_SECONDS = 2


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path of the same name to write instead. It replaces `path` if the block succeeds."""
    with writing(path):
        if path.is_dir():
            raise EupasError(f"Cannot write {path}: it is a folder. Name a file.")
        if path.exists() and not path.is_file():
            yield path  # A pipe or a device has no content to keep, and must stay what it is.
            return
        target = followed(path)
        if target.exists() and not os.access(target, os.W_OK):
            raise EupasError(f"Cannot write {path}: it is read-only. Choose another path.")
        with staging(target) as folder:
            yield folder / path.name
            publish(folder / path.name, target)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the user's own path in an error, where the system would name a staged one or none."""
    try:
        yield
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error).rstrip(".")
        raise EupasError(
            f"Cannot write {path}: {reason}. Any earlier version is unchanged. Check that the disk "
            "has room, that you may write in that folder, and that no program holds it open."
        ) from error


@contextmanager
def staging(target: Path) -> Iterator[Path]:
    """An empty folder beside `target`, which no other writer can touch until the block ends."""
    lock = lock_file(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(lock):
        for leftover in target.parent.glob(f"{lock.stem}-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        # A new name each time, since another user's leftover may be impossible to remove.
        folder = target.with_name(f"{lock.stem}-{uuid.uuid4().hex[:8]}")
        private = target.exists() and not target.stat().st_mode & stat.S_IROTH
        folder.mkdir(0o700 if private else 0o777)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def publish(staged: Path, target: Path, like: Path | None = None) -> None:
    """Rename durably. The file takes the permissions of `like`, or of the one that it replaces."""
    if staged.is_file():
        with staged.open("r+b") as file:
            os.fsync(file.fileno())  # A network volume may report a full disk no sooner.
        _copy_permissions(like or target, staged)
    deadline = time.monotonic() + _RENAME_SECONDS
    while True:
        try:
            staged.replace(target)
            break
        except PermissionError:  # Windows refuses for as long as a reader has the file open.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    with suppress(OSError):  # Windows and some network volumes cannot sync a folder.
        descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def lock_file(target: Path) -> Path:
    """It exists only while a writer is at work, or after one was killed."""
    # Some file systems ignore case, and a name may be too long to add to.
    key = hashlib.sha256(os.fsencode(target.name.casefold())).hexdigest()[:12]
    return target.parent / f".eupas-{key}.lock"


def followed(path: Path) -> Path:
    """What a link names, even if it does not exist yet. A rename would replace the link itself."""
    return Path(os.path.realpath(path)) if path.is_symlink() else path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    import filelock  # It is slow to import, and readers never need it.

    # Whoever writes next must be able to open the file that a killed writer leaves.
    lock = filelock.FileLock(path, mode=0o666)
    try:
        try:
            lock.acquire(timeout=min(1, LOCK_SECONDS))
        except filelock.Timeout:
            log.warning("Waiting for another command that is writing in %s.", path.parent)
            lock.acquire(timeout=LOCK_SECONDS)
    except filelock.Timeout:
        raise EupasError(
            f"Another command has been writing the same output in {path.parent} for over "
            f"{LOCK_SECONDS} s. Let it finish or stop it, and try again."
        ) from None
    try:
        yield
    finally:
        # While it is held, so that a waiter finds it unlinked and starts again. On Windows, the
        # library removes it.
        if sys.platform != "win32":
            with suppress(OSError):
                path.unlink()
        lock.release()


def _copy_permissions(old: Path, new: Path) -> None:
    """As far as the user's rights and the file system allow."""
    if not old.exists():
        return
    with suppress(OSError):
        shutil.copystat(old, new)  # Unlike chmod, it brings Linux's access lists.
    with suppress(OSError):
        os.utime(new)
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)
