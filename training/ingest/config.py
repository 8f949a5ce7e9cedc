"""From a city.toml to a spec, whose paths are relative to that file."""

import re
import tomllib
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from eupas.model.errors import EupasError

from .sources.files import FileSource
from .spec import CitySpec, explain


def load_spec(path: Path) -> CitySpec:
    if not path.is_file():
        raise EupasError(f"{path} is not a file. `eupas init` writes a city.toml.")
    try:
        keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        spec = CitySpec.model_validate(keys, context=partial(FileSource, path.parent))
    except UnicodeDecodeError:
        raise EupasError(f"{path} is not UTF-8 text. Save it with that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        hint = (
            " Write a path with / in place of \\." if re.search("hex|Unescaped", str(error)) else ""
        )
        raise EupasError(f"{path} is not valid TOML: {error}.{hint}") from None
    except ValidationError as error:
        raise EupasError(f"{path}: {explain(error)}") from None
    return spec if "name" in keys else spec.model_copy(update={"name": path.resolve().parent.name})
