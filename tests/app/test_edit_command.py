"""The `edit` command."""

from dataclasses import replace

import pytest

from beastwright.app.cli import main
from beastwright.core.animation import Animation
from beastwright.core.creature import load_creature, save_creature
from beastwright.core.marks import Mark
from beastwright.core.pool.pool import Pool
from tests.support.creatures import made_of

BEAST = replace(made_of({"leg.1.place": 0.9, "tail.count": 0}), name="Gorax")


@pytest.fixture(autouse=True)
def beast_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_creature(BEAST, "a.creature")


def edited(*flags, source="a.creature"):
    assert main(["edit", source, *flags, "--out", "b.creature"]) == 0
    return load_creature("b.creature")


def test_a_dial_changes_one_gene_and_set_back_gives_the_same_genes():
    boss = edited("--dial", "menace=0.9", "--dial", "realism=1")
    assert boss.genome.genes() == BEAST.genome.genes() | {"menace": 0.9, "coat.realism": 1}
    assert boss.id != load_creature("a.creature").id
    assert edited("--dial", "Menace=.5", "--dial", "realism=0", source="b.creature").genome == BEAST.genome


def test_traits_counts_choices_and_keys_without_numbers():
    flags = "head.horn.count=2", "head.horn.1.curl=2", "coat.pattern=spots", "leg.width=1.3", "head.arm.count=1"
    genes = edited("--dial", "neck_length=1", *(word for flag in flags for word in ("--gene", flag))).genome.genes()
    wanted = {"neck.length": 4, "head.horn.1.curl": 2, "coat.pattern": "spots", "leg.0.width": 1.3, "leg.1.width": 1.3}
    assert genes.items() >= (wanted | {"head.arm.count": 1}).items()


def test_a_pose_stays_with_its_leg_when_the_legs_change_places():
    save_creature(replace(BEAST, animation=Animation({"leg1_foot_L": (0.1, 0.2, 0.0)})), "a.creature")
    assert list(edited("--gene", "leg.0.place=1").animation.pose) == ["leg2_foot_L"]


def test_it_reads_a_name_in_a_pool(tmp_path):
    with Pool(tmp_path / "p.pool", create=True) as pool:
        pool.add_generation([BEAST], "rolled")
    assert edited("--pool", "p.pool", "--dial", "age=0", source="Gorax").genome.root["age"] == 0


def test_a_file_with_a_note_is_replaced_only_when_asked(capsys):
    save_creature(replace(BEAST, mark=Mark(note="Keep")), "b.creature")
    assert main(["edit", "a.creature", "--out", "b.creature"]) and "--replace" in capsys.readouterr().err
    assert load_creature("b.creature").mark and not edited("--replace").mark


@pytest.mark.parametrize(
    ("flag", "setting", "said"),
    [
        ("--dial", "anger=1", "menace, cuteness"),
        ("--dial", "age=1.5", "0 to 1"),
        ("--dial", "age=nan", "0 to 1"),
        ("--dial", "tail-length=1", "no tail"),
        ("--gene", "head.sise=1", "head.size?"),
        ("--gene", "leg.7.width=1", "not a gene"),
        ("--gene", "tail.length=1", "count first"),
        ("--gene", "torso.count=2", "not a gene"),
        ("--gene", "head.size=99", "0.24 to 2.85"),
        ("--gene", "leg.count=1.5", "whole number"),
        ("--gene", "coat.pattern=tartan", "stripes"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(flag, setting, said, capsys, tmp_path):
    assert main(["edit", "a.creature", flag, setting, "--out", "b.creature"])
    [line] = capsys.readouterr().err.splitlines()
    assert said in line and not (tmp_path / "b.creature").exists()
