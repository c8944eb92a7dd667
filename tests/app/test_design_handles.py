from dataclasses import replace

import numpy as np
import pytest

from beastwright.app.state.gene_handles import gene_handles_of, part_ref_of
from beastwright.app.tasks.inactive_genes import inactive_genes
from beastwright.core import Genome, load_archetype
from beastwright.core.genetics.part_cursor import cursor_at
from beastwright.core.genetics.sampling.archetypes import archetype_names
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.landmarks import posed_landmarks
from beastwright.viewer.tools.align_models import alignment
from beastwright.viewer.tools.design_handles import DragKind, Handle, HandlePath, ScreenPath, place_handles
from beastwright.viewer.tools.handle_paths import trace
from tests.support.creatures import made_of

SIZE = (800, 600)
ORNAMENTS = ("crest", "mane", "shell", "arm", "wing", "fin", "tentacle", "torso.hump", "tail.tip")
HEADGEAR = ("horn", "tusk", "mandible", "antenna", "plume")
COUNTS = {f"{key}.count": 1 for key in (*ORNAMENTS, *(f"head.{name}" for name in HEADGEAR))}
EVERYTHING = made_of({"leg.1.place": 0.9, **COUNTS}).genome


def staged(genome):
    rigged = build_rigged_body(genome)
    landmarks = posed_landmarks(rigged.body, rigged.skeleton, rigged.display_pose)
    return landmarks, Camera().framing(np.vstack([mark.points for mark in landmarks]), SIZE[0] / SIZE[1], fill=0.8)


def handles_of(cursor, landmarks, camera):
    specs = {drag_kind: grip.spec for drag_kind, grip in gene_handles_of(cursor).items()}
    return place_handles(part_ref_of(cursor), landmarks, specs, camera, SIZE)


@pytest.mark.parametrize("name", ["everything", *archetype_names()])
def test_every_part_and_segment_has_handles_that_do_not_overlap(name):
    genome = EVERYTHING if name == "everything" else load_archetype(name).genome
    landmarks, camera = staged(genome)
    scale, offset = alignment(landmarks, [replace(m, points=2 * m.points + 1, radius=2 * m.radius) for m in landmarks])
    assert (scale, *offset) == pytest.approx((2, 1, 1, 1))
    shapeless = ("coat", "motion") if genome.root.many("head") else ("coat", "motion", "neck")
    for cursor in cursor_at(genome.root, "").walk():
        if cursor.parent and not cursor.key.startswith(shapeless) and cursor.kind.name != "colour":
            places = np.array([handle.at for handle in handles_of(cursor, landmarks, camera)])
            assert len(places) >= 2, cursor.key
            gaps = np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(len(places), 1)]
            assert gaps.min() > 20, cursor.key


@pytest.mark.slow
@pytest.mark.parametrize(
    "key", ["leg.0", "arm.0", "wing.0", "fin.0", "tentacle.0", "torso", "neck", "head.horn.0", "tail.segment.2"]
)
def test_a_length_handle_pulled_outward_lengthens_and_pushed_in_shortens(key):
    (landmarks, camera), cursor = staged(EVERYTHING), cursor_at(EVERYTHING.root, key)
    grip, handle = gene_handles_of(cursor)[DragKind.LENGTH], handles_of(cursor, landmarks, camera)[0]
    handle_path = trace(
        {value: Genome(grip.at(value)) for value in grip.stops()}, grip.value, part_ref_of(cursor), grip.spec.along
    )
    shorter, same, longer = (
        ScreenPath(handle_path.on(landmarks), handle, camera, SIZE).follow(handle.at + handle.way * by)
        for by in (-25, 0, 25)
    )
    assert shorter < same == grip.value < longer


def test_a_path_that_doubles_back_is_followed_in_one_sweep():
    camera, way = Camera(yaw=0, pitch=0), np.array([1.0, 0.0])
    points = np.outer([0, 0.1, 0.2, 0.05, 0.15, 0.25], (1, 0, 0))
    handle = Handle(DragKind.BEND, np.zeros(2), np.zeros(2), way)
    track = ScreenPath(HandlePath(np.arange(6.0), points, 0.0, ()), handle, camera, SIZE)
    values = [track.follow(way * x) for x in range(0, 400, 5)]
    assert values[-1] == 5 and np.diff(values).min() >= 0 and np.diff(values).max() < 0.3


def test_genes_under_one_handle_keep_their_ratios_up_to_the_first_limit():
    torso = cursor_at(made_of({"torso.upper.length": 1.5}).genome.root, "torso")
    longest = gene_handles_of(torso)[DragKind.LENGTH].at(100).one("torso")
    lower, middle, upper = (longest.one(name)["length"] for name in ("lower", "middle", "upper"))
    assert (upper, lower, middle) == (2.4, pytest.approx(1.6), pytest.approx(1.6))


def test_inactive_genes_are_found_in_shape_and_coat_and_get_no_handle():
    root = made_of({"leg.count": 0}).genome.root
    idle = inactive_genes(root, "tail")
    assert "pitch" in idle and "length" not in idle
    assert gene_handles_of(cursor_at(root, "tail")).keys() - gene_handles_of(cursor_at(root, "tail"), idle).keys() == {
        DragKind.SWING
    }
    assert inactive_genes(root, "coat.membrane") == {"lightness", "chroma", "hue"}
    assert inactive_genes(root, "coat.main") == set()
