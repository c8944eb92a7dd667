"""The first picture waits for all that a draft imports."""

import subprocess
import sys

PROGRAM = """
import sys
from beastwright.core import load_archetype
from beastwright.viewer.scene.build_model import build_model
print(len(build_model(load_archetype("dragon").genome).surface.faces) > 0, "scipy" in sys.modules)
"""


def test_a_draft_is_built_without_scipy():
    result = subprocess.run([sys.executable, "-P", "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["True", "False"]
