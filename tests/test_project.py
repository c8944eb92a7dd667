"""The docs tell the truth, and the wheel works away from the checkout."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from beastwright import core, rig
from beastwright.app.cli import main
from beastwright.app.cli.parser import parse
from beastwright.core.stage.stage import Stage, Terrain
from beastwright.core.stage.stage_file import save_stage
from beastwright.rig import physics
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.readers import broken_rules
from tests.support.sculpts import write_obj

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_generated_tables_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run python scripts/reference.py"


@pytest.mark.slow
@pytest.mark.usefixtures("small_textures")
def test_the_python_example_runs_and_the_page_lists_every_public_name():
    (example,) = blocks("docs/python.md", "python")
    exec(example, {})
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in (*core.__all__, *rig.__all__, *physics.__all__) if f"`{name}" not in page] == []


def test_the_file_examples_open():
    creature, ranges = map(json.loads, blocks("docs/files.md", "json"))
    assert core.Creature.from_document(creature, "docs").genome.genes()["leg.0.style"] == "biped"
    assert core.Ranges.from_document(ranges, "docs").bounds["neck.length"] == (2, 2)


@pytest.mark.slow
@pytest.mark.usefixtures("small_textures")
def test_the_readme_commands_make_rigs():
    for line in blocks("README.md", "sh")[1].splitlines():
        assert main(line.split()[1:]) == 0
    assert len(list(Path("rigs").glob("*.glb"))) == 4


def commands_of(page):
    lines = (line for block in blocks(page, "sh") for line in block.replace(" && ", "\n").splitlines())
    return [shlex.split(line)[1:] for line in lines if line.startswith("beastwright ")]


@pytest.mark.slow
@pytest.mark.parametrize("page", ["tutorial", "physics", "stage", "meshes"])
@pytest.mark.usefixtures("small_textures")
def test_the_manuals_commands_run(page, monkeypatch):
    monkeypatch.setattr("beastwright.app.tasks.stage_export.PICTURE_WIDTH", 160)
    monkeypatch.setattr("beastwright.app.tasks.stage_export.CLIP_WIDTH", 160)
    monkeypatch.setattr("beastwright.app.tasks.stage_export._CLIP_RATE", 2)
    core.save_creature(wolf := core.load_archetype("wolf"), "Gorax.creature")
    save_stage(Stage(Terrain(climate="snow"), seconds=3), Path("valley.stage"))
    mesh = build_skinned_mesh(wolf.genome, draft=True).mesh
    write_obj(Path("sculpt.obj"), mesh.positions, mesh.faces)
    for words in [words for words in commands_of(f"docs/{page}.md") if "fox.glb" not in words]:
        assert main(words) == 0 and Path(words[words.index("--out") + 1]).exists()


def test_every_command_in_the_manual_parses_and_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        assert all(parse(words).run for words in commands_of(page))
        for link in re.findall(r"]\((?!http)(.*?)\)", page.read_text("utf-8")):
            target, _, anchor = link.partition("#")
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            headings = re.findall("^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE) if anchor else []
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.slow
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
    assert broken_rules(run("export", creature, "--texture-size", "1024", "--clips", "walk", "--out", "rigs")) == []


@pytest.mark.slow
def test_the_window_starts_without_the_libraries_that_only_workers_need():
    modules = ("cli.parser", "window.startup", "window.commands", "window.deferred_steps", "window.last_view")
    script = "".join(f"import beastwright.app.{name}; " for name in modules) + "import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "PySide6" in loaded and not {"scipy", "pyqtgraph", "manifold3d", "skimage", "trimesh"} & set(loaded)
    assert not {"PIL", "OpenGL", "beastwright.rig.motion.clip_generator", "beastwright.app.cli.flags"} & set(loaded)
    assert not [name for name in loaded if name.endswith((".brief.brief", ".breeding.mutation", ".docks.ranges"))]
