"""Finds a behaviour by its name or in a user's file, and turns what goes wrong in one into a message."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, ModuleType

from beastwright.core.errors import BeastwrightError, FileError, quoted
from beastwright.core.files import explained
from beastwright.rig.physics.behaviour import Behaviour
from beastwright.rig.physics.builtin_behaviours import BUILT_IN

_MODULE = "beastwright_behaviour"
_MOST_BYTES = 2**20


def load_behaviour(word: str) -> Behaviour:
    """Load a built-in name, `FILE.py:Class`, or the last behaviour that `FILE.py` defines."""
    if (name := word.strip().lower().replace("-", "_")) in BUILT_IN:
        return BUILT_IN[name]()
    file, _, wanted = (word, "", "") if word.lower().endswith(".py") else word.rpartition(":")
    if not file.lower().endswith(".py"):
        raise BeastwrightError(f"There is no behaviour {quoted(word)}. Use {', '.join(BUILT_IN)}, or your own FILE.py.")
    with explained(Path(file), "read"), Path(file).open("rb") as stream:
        source = stream.read(_MOST_BYTES + 1)
    if len(source) > _MOST_BYTES:
        raise FileError(f"{file} is over the limit of 1 MB for a behaviour. Choose a Python file.")
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = file
    code = _compiled(source, file)
    with blamed(file):
        exec(code, vars(module))
    own = (each for each in vars(module).values() if isinstance(each, type) and each.__module__ == _MODULE)
    found = [each for each in own if issubclass(each, Behaviour) and wanted in ("", each.__name__)]
    if not found:
        missing = f"class {wanted}" if wanted else "class"
        raise FileError(f"{file} has no {missing} derived from Behaviour. Add one.")
    with blamed(file):
        return found[-1]()


def _compiled(source: bytes, file: str) -> CodeType:
    with blamed(file):
        try:
            return compile(source, file, "exec")
        except (SyntaxError, ValueError) as error:
            # Python reports bytes that it cannot decode as it does any other mistake, and UTF-16 as null bytes.
            if any(words in str(error) for words in ("'utf-8' codec", "null bytes", "Non-UTF-8")):
                raise FileError(f"it cannot be read as text ({error}). Save it as UTF-8 in a text editor.") from error
            raise


def culprit_of(behaviour: Behaviour) -> str:
    kind = type(behaviour)
    return kind.__name__ + (f", of {sys.modules[_MODULE].__file__}" if kind.__module__ == _MODULE else "")


@contextmanager
def blamed(culprit: str) -> Iterator[None]:
    """The message names the last line of the user's own code that ran."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [(f, n) for f, n in traceback.walk_tb(error.__traceback__) if f.f_globals.get("__name__") == _MODULE]
        where = f"{frames[-1][0].f_code.co_filename}, line {frames[-1][1]}" if frames else culprit
        what = str(error) if isinstance(error, BeastwrightError) else f"{type(error).__name__}: {error}"
        raise BeastwrightError(f"The behaviour failed in {where}: {' '.join(what.split())[:400]}") from error
