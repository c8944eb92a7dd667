"""The docs tell the truth, and the wheel works away from the checkout."""

import json
import os
import re
import runpy
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from beastwright import core, rig
from beastwright.app.cli import main
from beastwright.rig import physics
from tests.support.readers import broken_rules

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_generated_tables_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run python scripts/reference.py"


def test_the_python_example_runs_and_the_page_lists_every_public_name():
    (example,) = blocks("docs/python.md", "python")
    exec(example, {})
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in (*core.__all__, *rig.__all__, *physics.__all__) if f"`{name}" not in page] == []


def test_the_file_examples_open():
    creature, ranges = map(json.loads, blocks("docs/files.md", "json"))
    assert core.Creature.from_document(creature, "docs").genome.genes()["leg.0.style"] == "biped"
    assert core.Ranges.from_document(ranges, "docs").bounds["neck.length"] == (2, 2)


def test_the_readme_commands_make_rigs():
    for line in blocks("README.md", "sh")[1].splitlines():
        assert main(line.split()[1:]) == 0
    assert len(list(Path("rigs").glob("*.glb"))) == 4


@pytest.mark.usefixtures("no_display")
def test_the_wheel_does_the_main_job_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"beastwright"}
        wheel.extractall("site")

    def run(*arguments):
        """With -S the editable install is out of sight, and only the dependencies are borrowed."""
        paths = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("platlib")])
        line = [sys.executable, "-S", "-m", "beastwright.app", *arguments]
        return subprocess.check_output(line, env=os.environ | {"PYTHONPATH": paths}, text=True).strip()

    creature = run("generate", "--count", "1", "--ranges", "classic")
    assert broken_rules(run("export", creature, "--out", "rigs")) == []


def test_the_window_starts_without_the_libraries_that_only_workers_need():
    script = "import sys, beastwright.app.cli.parser, beastwright.app.window.startup; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "PySide6" in loaded and not {"scipy", "pyqtgraph", "manifold3d", "skimage", "trimesh"} & set(loaded)
