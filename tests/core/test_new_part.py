"""Follows `docs/architecture.md` to add a type of part to a copy of the source."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from beastwright.core import load_archetype
from tests.support.readers import broken_rules

ROOT = Path(__file__).parents[2]
MODULE = """
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.primitives import Material, SweptTube
from beastwright.core.anatomy.part_definition import PartDefinition, one_bone
from beastwright.core.anatomy.sockets import Growth
from beastwright.core.genes.builders import attachment, factor, optional_count
from beastwright.core.genes.gene import PartType
from beastwright.core.vectors import LEFT, UP

GENES = (factor("length", "Length", "Against the girth."), *attachment("mirror", 0.6, 0.5))
TYPE = PartType("chimney", "Chimney", GENES, count=optional_count("Chimneys", "Pairs on the back.", 2))


def grow(instance, socket):
    size = socket.host.girth
    points = np.outer(np.linspace(0, 1.5, 4), UP) * size * instance.part["length"]
    profile = SweptTube(points, np.full((4, 2), 0.2 * size), LEFT, Material.ACCENT, part=instance.part.key)
    chain = Chain(instance.stem, ChainType.LOBE, None, 0, (instance.stem,), points[[0, -1]], profile)
    return Growth([chain]).moved(socket.surface_frame(0.3 * size))


CHIMNEY = PartDefinition(TYPE, "", grow, partial(one_bone, ChainType.LOBE))
"""


@pytest.mark.slow
def test_one_module_and_one_registry_entry_make_a_part_that_is_bred_rigged_and_exported(tmp_path):
    package = tmp_path / "source" / "beastwright"
    for folder in ("app", "assets", "core", "rig", "viewer"):
        shutil.copytree(ROOT / folder, package / folder)
    (package / "__init__.py").touch()
    (package / "core/anatomy/parts/chimney.py").write_text(MODULE)
    registry = package / "core/anatomy/registry.py"
    listed = registry.read_text().replace("*(EYE,", "*(CHIMNEY, EYE,")
    registry.write_text(listed.replace("\n\nDEFINITIONS", "\nfrom .parts.chimney import CHIMNEY\n\nDEFINITIONS"))

    def run(*arguments):
        line, path = [sys.executable, "-m", "beastwright.app", *arguments], {"PYTHONPATH": str(package.parent)}
        return subprocess.run(line, env=os.environ | path, capture_output=True, text=True, check=True).stdout

    document = load_archetype("wolf").to_document() | {"version": 3}
    document["genome"] |= {"tail.chimney.count": 1, "tail.chimney.0.length": 1.2}
    Path("wolf.creature").write_text(json.dumps(document))
    child = run("breed", "wolf.creature", "--count", "1", "--seed", "1", "--lock", "chimney", "--out", "kids").strip()
    described = json.loads(run("info", child, "--json"))
    [part] = [each for each in described["parts"] if each["type"] == "chimney"]
    assert (part["id"], part["parent"], part["symmetry"]) == ("tail.chimney.0", "tail", "mirror")
    assert {"chimney1_L", "chimney1_R"} <= set(described["joints"])
    assert described["genes"]["tail.chimney.0.length"] == 1.2
    assert any("chimney1_turn_L" in str(control) for control in described["controls"])
    assert broken_rules(run("export", child, "--clips", "walk", "--no-texture", "--out", "kids").strip()) == []
