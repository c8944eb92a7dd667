"""The `beastwright` namespace for editable installs.

The links beside this file serve type checkers. Imports go through `__path__`, so a
checkout without symbolic links runs too.
"""

from pathlib import Path

__path__ = [str(Path(__file__).resolve().parents[2])]
