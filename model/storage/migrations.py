"""Opens a folder of any released format as the present one. The folder is never rewritten."""

from pathlib import Path

from ..errors import EupasError
from . import format_1, store
from .tree import Tree, join

_FROM_FORMAT_1 = {"city": format_1.city, "checkpoint": format_1.checkpoint}


def read_tree(folder: Path, kind: store.Kind) -> tuple[Tree, str]:
    """The digest is the folder's own, so a service sees no change in a converted checkpoint."""
    contents, digest = store.read(folder, kind)
    try:
        convert = _FROM_FORMAT_1[kind] if contents.version == 1 else join
        return convert(contents), digest
    except KeyError as error:
        raise EupasError(f"The {kind} {folder} is damaged: it lacks {error}.") from None
