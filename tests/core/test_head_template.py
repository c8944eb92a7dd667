"""Lips, teeth, lids and skulls."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from beastwright.core import Genome, load_archetype
from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.build import build_body
from beastwright.core.genetics.schema import GENES
from beastwright.core.skin.cage.builder import Surface
from beastwright.core.skin.mesh import LIGHT, component_labels
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import edited, rng
from tests.support.topology import measure, skin_quads

norm = np.linalg.norm


def shut(skin):
    """The vertices, with the jaw turned by its gape."""
    jaw, joint = skin.body.chains[skin.body.index["jaw"]], skin.skeleton.names.index("jaw")
    shares = ((skin.weights.joints == joint) * skin.weights.values).sum(axis=1, keepdims=True)
    turned = Rotation.from_rotvec(-jaw.gape * jaw.profile.side_axis).apply(skin.mesh.positions - jaw.joints[0])
    return skin.mesh.positions + shares * (turned + jaw.joints[0] - skin.mesh.positions), shares[:, 0]


def shells_of(skin, surface):
    """The vertices of each closed shell that has this material."""
    pieces = component_labels(skin.mesh.faces, len(skin.mesh.positions))
    own = np.unique(pieces[skin.mesh.faces[np.repeat(skin.cage.surfaces(skin.level), 2) == surface, 0]])
    return [np.flatnonzero(pieces == piece) for piece in own if piece != pieces[0]]


def eyeballs(skin):
    shells = shells_of(skin, Surface.EYES)
    balls = [skin.mesh.positions[shell] for shell in shells]
    fits = [
        np.linalg.lstsq(np.column_stack([2 * ball, np.ones(len(ball))]), (ball**2).sum(axis=1))[0] for ball in balls
    ]
    return [(fit[:3], np.sqrt(fit[3] + fit[:3] @ fit[:3]), shell) for fit, shell in zip(fits, shells, strict=True)]


@pytest.mark.parametrize("name", ["wolf", "horse", "ape", "crocodile", "frog", "bird", "fish"])
def test_the_lips_meet_when_the_jaw_shuts(name):
    skin = build_skinned_mesh(load_archetype(name).genome)
    (points, shares), radius = shut(skin), skin.body.chains[skin.body.index["head"]].face.frame.scale
    quads, surfaces = skin_quads(skin), skin.cage.surfaces(1)[: len(skin_quads(skin))]
    rim = np.intersect1d(quads[surfaces == Surface.MOUTH], quads[surfaces == Surface.SKIN])
    lower, upper = rim[shares[rim] > 0.95], quads[(shares[quads] < 0.05).all(axis=1)]
    roof = trimesh.Trimesh(points, upper[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), process=False).triangles
    samples = np.einsum(
        "sc,fci->sfi",
        rng().dirichlet([1, 1, 1], 6),
        roof[norm(roof[:, 0] - points[lower].mean(axis=0), axis=1) < 3 * radius],
    )
    tree = KDTree(samples.reshape(-1, 3))
    assert len(lower) > 10 and np.percentile(tree.query(points[lower])[0], 90) < 0.09 * radius
    assert np.median(tree.query(skin.mesh.positions[lower])[0]) > 0.2 * radius


@pytest.mark.parametrize("name", ["wolf", "crocodile", "ogre"])
def test_each_tooth_and_the_tongue_is_rigid_on_one_jaw(name):
    skin = build_skinned_mesh(load_archetype(name).genome)
    shells = shells_of(skin, Surface.MOUTH)
    joints = [np.unique(skin.weights.joints[shell, 0]).tolist() for shell in shells]
    assert len(shells) > 20 and all((skin.weights.values[shell, 0] == 1).all() for shell in shells)
    assert {tuple(skin.skeleton.names[joint] for joint in each) for each in joints} == {("head",), ("jaw",)}


def eye_genes(seed):
    draws = rng(seed)
    return {
        f"head.eye.{name}": float(draws.choice(GENES[f"head.eye.{name}"].limits))
        for name in ("size", "splay", "lid", "bulge")
    }


EYES = [
    {"head.eye.size": 1.93, "head.eye.splay": 0.5236, "head.eye.bulge": 0.0},
    {"head.eye.pairs": 6, "head.eye.size": 2.0},
]


@pytest.mark.slow
@pytest.mark.parametrize("genes", [*EYES, *map(eye_genes, range(8))])
@pytest.mark.parametrize("name", ["wolf", "ape"])
def test_eyes_never_merge_and_no_skin_covers_a_pupil(name, genes):
    skin = build_skinned_mesh(edited(name, genes).genome)
    eyes, found = eyeballs(skin), measure(skin)
    assert len(eyes) == 2 * genes.get("head.eye.pairs", 1) and found["manifold"] and not found["handles"]
    for index, (centre, radius, _) in enumerate(eyes):
        assert all(norm(centre - other) > radius + size for other, size, _ in eyes[:index])
    points = skin.mesh.positions[np.unique(skin_quads(skin))]
    for centre, radius, shell in sorted(eyes, key=lambda eye: -eye[1])[:2]:
        ball = skin.mesh.positions[shell]
        shades = skin.mesh.colours[shell].sum(axis=1) / skin.mesh.finish[shell, LIGHT]
        pupil = ball[shades < 1.01 * np.sort(shades)[40]].mean(axis=0) - centre
        gaze = pupil / norm(pupil)
        ahead = (points - centre) @ gaze
        aside = norm(points - centre - np.outer(ahead, gaze), axis=1)
        assert not ((aside < 0.15 * radius) & (ahead > 0.9 * radius) & (ahead < 1.6 * radius)).any()


def test_the_lid_gene_closes_the_lids():
    def showing(lid):
        skin = build_skinned_mesh(edited("wolf", {"head.eye.lid": lid}).genome)
        (centre, radius, _), points = eyeballs(skin)[0], skin.mesh.positions[np.unique(skin_quads(skin))]
        lids = points[np.abs(norm(points - centre, axis=1) / radius - 1.15) < 0.1] - centre
        tube = min(skin.body.chains[skin.body.index["head"]].eyes, key=lambda each: norm(each.globe - centre))
        return np.arccos(
            (lids / norm(lids, axis=1, keepdims=True) @ (tube.points[-1] - tube.globe)).max()
            / norm(tube.points[-1] - tube.globe)
        )

    assert showing(0) > 1.5 * showing(1) > 0.2


def test_genes_move_the_mouths_corner_and_the_nose_between_skulls():
    shapes = {
        name: build_body(load_archetype(name).genome).having(ChainType.HEAD)[0].face.shape
        for name in ("crocodile", "wolf", "horse", "centaur")
    }
    assert shapes["crocodile"].corner < 0.25 < shapes["wolf"].corner < 0.55 < shapes["horse"].corner
    assert shapes["centaur"].nose > 2.5 * shapes["wolf"].nose
    assert shapes["wolf"].canines > 2 * shapes["crocodile"].canines


def test_one_huge_eye_sits_on_the_forehead_without_folding_it():
    eye = {"symmetry": "single", "size": 2.15, "place": 0.4, "around": 0.0, "lean": 0.95}
    genes = {f"head.eye.{name}": value for name, value in eye.items()} | {"head.muzzle.length": 0.4}
    genome = Genome.from_genes(load_archetype("wolf").genome.genes() | genes)
    assert measure(build_skinned_mesh(genome))["folded"] == []
