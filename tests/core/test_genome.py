import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beastwright.core import (
    BeastwrightError,
    Creature,
    Genome,
    Ranges,
    archetype_names,
    load_archetype,
    load_creature,
    load_ranges,
    save_creature,
    save_ranges,
)
from beastwright.core.files import Stems, safe_stem
from beastwright.core.genetics.analysis.oddities import oddities
from beastwright.core.genetics.schema import GENES, gene_of
from tests.support.creatures import rolled, stored


def test_flat_genes_round_trip():
    """A third of them are out to the hard limits of every gene."""
    for creature in stored("controls"):
        assert Genome.from_genes(json.loads(json.dumps(creature.genome.genes()))) == creature.genome


def test_declarations_are_consistent():
    for gene in GENES.values():
        assert gene.limits[0] <= gene.usual[0] <= gene.default <= gene.usual[1] <= gene.limits[1], gene.key


@pytest.mark.parametrize("name", archetype_names())
def test_archetypes_lie_within_the_usual_ranges(name):
    """An odd frame needs odd proportions, such as a starfish's short torso, and rolling keeps those.

    It also keeps a size that is under the usual range, such as a mouse's.
    """
    genome = load_archetype(name).genome
    for key, value in genome.genes().items():
        gene = gene_of(key)
        if key == "size":
            assert value <= gene.usual[1]
        elif not (gene.choices or gene.optional or (oddities(genome.root) and gene.group != "Coat")):
            assert gene.usual[0] <= value <= gene.usual[1], key


@pytest.mark.parametrize("name", archetype_names())
def test_a_tame_roll_of_an_archetype_keeps_its_proportions(name):
    genes, (creature,) = load_archetype(name).genome.genes(), rolled(1, archetype=name, wildness=0)
    sizes = {key: value for key, value in genes.items() if gene_of(key).by_ratio}
    assert {key: creature.genome.genes()[key] for key in sizes} == pytest.approx(sizes, rel=0.2)


def test_a_missing_gene_takes_its_default():
    genes = Genome.from_genes({"arm.count": 1}).genes()
    assert genes["arm.0.finger.3.segment.2.width"] == 1
    assert genes["size"] == GENES["size"].default


@pytest.mark.parametrize(
    ("genes", "words"),
    [
        ({"leg.count": 9}, "leg pairs; use 0 to 8"),
        ({"arm.count": 7}, "arm pairs; use 0 to 6"),
        ({"wing.count": 10**9}, "wing pairs; use 0 to 3"),
        ({"arm.count": 1, "arm.0.finger.count": 13}, "fingers; use 0 to 12"),
        ({"tail.segment.count": 65}, "tail segments; use 1 to 64"),
        ({"wing.count": 3} | {f"wing.{i}.segment.count": 64 for i in range(3)}, "1,024 joints"),
        ({"leg.count": 1.5}, "whole number"),
        ({"size": float("nan")}, "size is nan"),
        ({"size": "2"}, "use a number"),
        ({"size": True}, "use a number"),
        ({"leg.0.style": "wheel"}, "biped, digitigrade, arachnid"),
        ({"neck.lenght": 1}, "did you mean neck.length"),
        ({"leg.5.width": 1}, "not a gene of this creature"),
    ],
)
def test_bad_genes_are_refused_by_name(genes, words):
    with pytest.raises(BeastwrightError, match=words):
        Genome.from_genes(genes)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_creature_files_open_however_they_were_saved(tmp_path, encoding):
    creature = Creature("Bête", rolled(1)[0].genome, ("A", "B"))
    document = creature.to_document()
    document["genome"] = dict(reversed(document["genome"].items()))
    text = json.dumps(dict(reversed(document.items())), indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "c.creature").write_bytes(text.encode(encoding))
    assert load_creature(tmp_path / "c.creature") == creature


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b'{"format": "beastwright.creature",\n "ver', "line 2"),
        ('{\n"name": "Ærin 竜'.encode() + b'\xe9"}', "not UTF-8 text: line 2 has the byte 0xE9.*save it as UTF-8"),
        ('{"name": "Bête"}'.encode("cp1252"), "save it as UTF-8"),
        (b'{"name": "Rex"}\x1a', "column 16, which has the invisible character U.001A"),
        (b"[1]", "not a Beastwright creature"),
        (b"[" * 200_000, "too deep"),
        (b" " * (16 * 2**20 + 1), "16 MB"),
        (b'{"format": "beastwright.creature", "version": 4, "genome": 0}', "newer Beastwright"),
        (b'{"format": "beastwright.creature", "version": 1}', 'no "genome"'),
        (b'{"format": "beastwright.creature", "version": 1, "genome": {}, "name": 7}', "must be text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, words):
    (tmp_path / "bad.creature").write_bytes(content)
    with pytest.raises(BeastwrightError, match=f"bad.creature.*{words}"):
        load_creature(tmp_path / "bad.creature")


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(BeastwrightError, match="taken"):
        save_creature(rolled(1)[0], tmp_path / "taken")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_ranges_round_trip(tmp_path):
    ranges = Ranges({"leg.count": (3, 3), "neck.length": (2, 3.5)}, {"arachnid": 1})
    save_ranges(ranges, tmp_path / "mine.ranges")
    assert load_ranges(tmp_path / "mine.ranges") == ranges


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (({"leg.count": (3, 1)},), "above its maximum"),
        (({"leg.count": (0, 9)},), "0 to 8"),
        (({"leg.count": 2},), "minimum, maximum"),
        (({"legs.count": (1, 2)},), "did you mean leg.count"),
        (({}, {"biped": 0}), "chance of 0"),
        (({}, {"wheel": 1}), "not a leg style"),
    ],
)
def test_bad_ranges_are_refused(arguments, words):
    with pytest.raises(BeastwrightError, match=words):
        Ranges(*arguments)


@pytest.mark.slow
@given(st.text(min_size=1, max_size=200) | st.sampled_from(["../x", "CON", "nul.txt", "COM1", "..", "a/b", "竜" * 200]))
def test_any_name_makes_a_harmless_file_name(name):
    stem = safe_stem(name)
    assert not re.search(r'[<>:"/\\|?*\x00-\x1f]|^[.-]|[. ]$', stem)
    assert stem.partition(".")[0].upper() not in ("CON", "NUL", "COM1", "")
    assert len(stem.encode()) < 128


def test_stems_differ_even_ignoring_case():
    stems = Stems()
    assert [stems.claim(name, bool) for name in ("a", "A", "a-2", "a/", "a?")] == ["a", "A-2", "a-2-2", "a_", "a_-2"]
