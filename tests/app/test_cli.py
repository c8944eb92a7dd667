import json
import re
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from beastwright.app.cli import main
from beastwright.app.cli.parser import COMMANDS
from beastwright.core import Pool, load_creature
from tests.support.readers import Glb, broken_rules
from tests.support.sculpts import png


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_the_main_job_is_repeatable_whatever_the_jobs(command, run):
    generate, export = ["generate", "--seed", 1, "--count", 2, "--out"], ["export", "--texture-size", 1024, "--jobs"]
    run(*export, 1, *run(*generate, "one").splitlines(), "--out", "one")
    exported = command(*export, 2, *command(*generate, "two").stdout.splitlines(), "--out", "two")
    assert exported.returncode == 0 and "joints" in exported.stderr
    assert [broken_rules(path) for path in exported.stdout.splitlines()] == [[]] * 2
    assert len(contents("one")) == 4
    assert contents("one") == contents("two")


def test_breeding_in_a_pool_remembers_parents_from_names_and_files(run):
    first = run("generate", "--count", 2, "--pool", "p.pool").splitlines()[0]
    outsider = run("generate", "--count", 1, "--archetype", "wolf", "--out", "loose").strip()
    paths = run("breed", first, outsider, "--count", 3, "--pool", "p.pool", "--out", "kids").splitlines()
    parents = {first, load_creature(outsider).name}
    assert [set(load_creature(path).parents) for path in paths] == [parents] * 3
    rows = json.loads(run("pool", "list", "p.pool", "--json"))
    assert [row["generation"] for row in rows] == [1, 1, 2, 3, 3, 3]
    with Pool("p.pool") as pool:
        assert {parent.name for parent in pool.generation(3).parents} == parents


def test_a_pool_gives_back_what_was_added(run):
    run("generate", "--count", 4, "--seed", 2, "--ranges", "classic", "--out", "in")
    run("pool", "add", "new/p.pool", "in/*.creature")
    run("pool", "extract", "new/p.pool", "--out", "out")
    assert contents("in") == contents("out")


def test_info_describes_creatures_their_exports_and_meshes(run):
    path = run("generate", "--count", 1, "--seed", 3).strip()
    facts = json.loads(run("info", path, "--json"))
    glb = run("export", path, "--no-texture", "--subdivide", 0, "--clips", "none", "--out", ".").strip()
    assert facts | {"clips": []} == json.loads(run("info", glb, "--json"))
    assert facts["genes"] == load_creature(path).genome.genes()
    assert facts["joints"] == [Glb(glb).nodes[node]["name"] for node in Glb(glb).skin["joints"]]
    assert f"joints: {len(facts['joints'])}" in run("info", path)
    assert "clips: 0 in this file" in run("info", glb) and "in this file" not in run("info", path)
    for name in ("box.obj", "box.glb", "box.stl"):
        trimesh.creation.box((1, 2, 3)).export(name)
        assert json.loads(run("info", name, "--json")) == {"triangles": 12, "area": pytest.approx(22)}


def test_a_sheet_is_drawn_with_no_display(command, run):
    paths = [run("generate", "--count", 1, "--archetype", name, "--wildness", 0).strip() for name in ("dragon", "toad")]
    assert command("sheet", *paths, "--out", "new/sheet.png").returncode == 0
    left, right = np.array_split(np.asarray(Image.open("new/sheet.png"), dtype=int), 2, axis=1)
    assert (left[..., 0] > left[..., 1] + 40).mean() > 0.05
    assert (right[..., 1] > right[..., 2] + 25).mean() > 0.05


def test_with_no_display_the_window_command_makes_a_sheet_and_rigs_and_keeps_an_earlier_sheet(command, run):
    run("generate", "--count", 1, "--archetype", "serpent", "--seed", 1, "--pool", "p.pool")
    Path("beastwright-out").mkdir()
    Path("beastwright-out/sheet.png").write_bytes(png("red"))
    done = command("p.pool")
    assert done.returncode == 0 and "no display" in done.stderr and "sheet-2.png" in done.stdout
    assert sorted(path.suffix for path in Path("beastwright-out").iterdir()) == [".glb", ".png", ".png"]
    assert Path("beastwright-out/sheet.png").read_bytes() == png("red")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("generate --count 100001 --pool p.pool", "100,000"),
        ("generate --wildness 2", "0 to 1"),
        ("generate --archetype unicorn", "wolf"),
        ("generate --ranges clasic", "classic"),
        ("generate --out junk.txt", "junk.txt"),
        ("breed junk.txt --pool p.pool", "junk.txt is not valid JSON"),
        ("export nothing.creature --out rigs", "nothing.creature: there is no such file"),
        ("export junk.txt --max-joints 3 --out rigs", "16"),
        ("sheet junk.txt --out sheet.jpg", ".png"),
        ("pool list p.pool", "no such file"),
        ("pool extract junk.txt --out all", "not a Beastwright pool"),
        ("pool add p.pool .", "folder"),
    ],
)
def test_an_error_is_one_line_and_leaves_nothing_behind(capsys, line, words):
    Path("junk.txt").write_text("junk")
    assert main(line.split()) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1) and words in error
    assert contents(".") == {"junk.txt": b"junk"}


@pytest.mark.parametrize(
    "line", ["genrate", "export a.creature", "generate --seed -1", "pool", "export a --format fbx"]
)
def test_a_usage_error_is_one_line_with_status_two(capsys, line):
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize("words", ["", *COMMANDS, "pool add", "pool list", "pool extract"])
def test_every_command_has_an_example_and_its_flags_are_in_the_manual(capsys, words):
    with pytest.raises(SystemExit, match="0"):
        main([*words.split(), "--help"])
    text, manual = capsys.readouterr().out, (Path(__file__).parents[2] / "docs" / "cli.md").read_text("utf-8")
    if words in ("serve", "simulate"):  # their flags are on the pages about rating and physics
        manual = "".join(page.read_text("utf-8") for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
    text = text.replace("--behavior", "--behaviour")  # the manual gives one spelling
    assert "example:\n  beastwright " in text
    assert [flag for flag in re.findall(r"--[a-z-]+", text) if flag not in manual] == []
