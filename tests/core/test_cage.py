"""The skin's topology, UVs and weights."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from beastwright.core import Genome, archetype_names
from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.build import build_body
from beastwright.core.skin.build import build_cage
from beastwright.core.skin.cage.builder import CENTRE
from beastwright.core.skin.cage.topology import square_cap, tube_topology
from beastwright.core.skin.mesh import component_labels
from beastwright.core.skin.subdivision import subdivide
from beastwright.core.triangles import quads_of
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import BODY_PLANS, rng, stored
from tests.support.odd_bodies import ODD_BODIES, creature_named
from tests.support.soundness import mesh_faults
from tests.support.topology import edges_of, measure, skin_quads, worst_stretch
from tests.support.trees import random_tree


def skin_of(name, level=1):
    return build_skinned_mesh(creature_named(name).genome, level=level)


@pytest.mark.parametrize("counts", [(8, 8), (4, 8, 12), (24, 16, 8, 8), (10, 16, 14), (12, 24, 36)])
def test_rings_of_any_sizes_and_their_caps_make_a_closed_sphere(counts):
    quads = tube_topology(counts, square_cap(counts[0]), square_cap(counts[-1])).quads
    edges = set(map(tuple, edges_of(quads).tolist()))
    assert len(edges) == quads.size and all((end, start) in edges for start, end in edges)
    assert quads.max() + 1 - len(quads) == 2


def test_a_subdivided_cube_has_the_known_points():
    corners = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    points = np.sort(np.abs(subdivide(quads, 8).smooth @ corners))
    assert points == pytest.approx(np.repeat([[5 / 9] * 3, [0, 0.75, 0.75], [0, 0, 1]], [8, 12, 6], axis=0))


@pytest.mark.slow
@pytest.mark.parametrize("name", [*BODY_PLANS, *ODD_BODIES])
def test_the_skin_is_one_closed_surface_with_no_handles_and_few_poles(name):
    found = measure(skin_of(name))
    assert (found["manifold"], found["pieces"], found["handles"]) == (True, 1, 0) and found["poles"] < 0.03


@pytest.mark.parametrize("name", [name for name in archetype_names() if name not in BODY_PLANS])
def test_every_other_archetype_has_a_closed_cage_with_no_handles(name):
    found = measure(build_skinned_mesh(creature_named(name).genome, draft=True))
    assert (found["manifold"], found["pieces"], found["handles"]) == (True, 1, 0)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_any_tree_has_a_closed_cage_with_no_handles(seed):
    genome = random_tree(rng(100 + seed), 6)
    assert Genome.from_genes(genome.genes()) == genome
    found = measure(skin := build_skinned_mesh(genome, draft=True))
    assert np.isfinite(skin.mesh.positions).all()
    assert found["manifold"] and not found["handles"]


@pytest.mark.parametrize("name", ["wolf", "ogre", "horse", "spider", "serpent", "raptor", "octopus"])
def test_the_skin_has_no_folds(name):
    assert measure(skin_of(name))["folded"] == []


def awkward(name):
    return next(creature.genome for creature in stored("awkward_skins") if creature.name == name)


@pytest.mark.parametrize("name", ["Creased lip", "Creased wing root"])
def test_a_fold_beside_an_edge_that_is_meant_to_be_sharp_is_undone(name):
    assert measure(build_skinned_mesh(awkward(name)))["folded"] == []


@pytest.mark.parametrize("name", ["Chin tentacle", "Trunk under a beak"])
def test_a_limb_that_starts_on_a_jaw_is_joined_to_the_nearest_free_skin(name):
    found = measure(build_skinned_mesh(awkward(name), draft=True))
    assert (found["manifold"], found["pieces"], found["handles"]) == (True, 1, 0)


def test_brows_that_meet_do_not_cross_the_midline():
    assert measure(build_skinned_mesh(awkward("Brows that meet"), draft=True))["manifold"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Loose plate", "Loose claw", "Loose teeth", "Loose plume"])
def test_a_shell_that_misses_the_skin_is_seated_in_it_and_the_others_stay(name):
    cage = build_cage(body := build_body(awkward(name)))
    level = cage.subdivided(1)
    assert "floating piece" not in mesh_faults(body, level.mesh)
    points, on_skin = level.mesh.positions, np.arange(len(cage.quads.table)) < cage.quads.skin_vertices
    shells = level.origins @ on_skin == 0
    moves = np.linalg.norm(points - cage.subdivided(1, draft=True).mesh.positions, axis=1)[shells] / np.ptp(points)
    assert np.median(moves) == 0 and 0 < moves.max() < 0.02
    assert KDTree(points).query(points * (-1, 1, 1))[0].max() < 1e-6 * np.ptp(points)


@pytest.mark.parametrize("level", range(3))
def test_each_vertex_of_a_symmetric_skin_knows_its_mirror_image(level):
    cage = build_cage(build_body(creature_named("frog").genome), draft=True)
    mesh = cage.subdivided(level, draft=True).mesh
    twins = cage.quads.mirror_images(quads_of(mesh.faces))
    skin = np.flatnonzero(twins >= 0)
    assert len(skin) == cage.quads.skin_faces * 4**level + 2
    assert np.allclose(mesh.positions[twins[skin]], mesh.positions[skin] * (-1, 1, 1), atol=1e-6)


def test_the_measure_sees_a_fold():
    skin = skin_of("serpent", 0)
    points, quad = skin.mesh.positions.copy(), skin_quads(skin)[700]
    points[quad[0]] += 3 * (points[quad[2]] - points[quad[0]])
    assert measure(replace(skin, mesh=replace(skin.mesh, positions=points)))["folded"]


@pytest.mark.parametrize("name", ["wolf", "dragon", "hydra", "tripod", "one leg"])
def test_a_symmetric_creature_is_exactly_symmetric_and_so_are_its_weights(name):
    skin = skin_of(name)
    points, names = skin.mesh.positions, skin.skeleton.names
    assert KDTree(points).query(points * (-1, 1, 1))[0].max() < 1e-6 * np.ptp(points, axis=0).max()
    own = np.unique(skin_quads(skin))
    twins = own[KDTree(points[own]).query(points[own] * (-1, 1, 1))[1]]
    opposites = [
        names.index(each[:-1] + {"L": "R", "R": "L"}[each[-1]]) if each[-2:] in ("_L", "_R") else i
        for i, each in enumerate(names)
    ]
    table = skin.weights.table(len(names))
    assert abs(table[own] - table[twins][:, opposites]).sum() < 1e-3 * len(own)


def test_a_wolfs_cage_is_light_and_densest_in_the_face():
    skin = skin_of("wolf", 0)
    quads, points = skin_quads(skin), skin.mesh.positions
    areas = np.linalg.norm(
        np.cross(points[quads[:, 2]] - points[quads[:, 0]], points[quads[:, 3]] - points[quads[:, 1]]), axis=1
    )
    head, tail = (np.median(areas[skin.mesh.owners[quads[:, 0]] == skin.body.index[name]]) for name in ("head", "tail"))
    assert 2000 <= len(skin.mesh.faces) // 2 <= 6000 and tail > 4 * head


@pytest.mark.parametrize("name", ["wolf", "ogre", "spider"])
def test_three_loops_cross_every_knee_and_elbow(name):
    skin = skin_of(name, 0)
    count = skin.cage.quads.skin_vertices
    for index, limb in enumerate(skin.body.chains):
        if limb.role in (ChainType.LEG, ChainType.ARM):
            centres = np.unique(skin.cage.quads.table[:count, CENTRE][skin.mesh.owners[:count] == index], axis=0)
            for joint in limb.joints[2 if len(limb.bones) > 3 else 1 : -1]:
                radius = limb.profile.radii[np.linalg.norm(limb.profile.points - joint, axis=1).argmin()].mean()
                assert (np.linalg.norm(centres - joint, axis=1) < 1.8 * radius).sum() >= 3, limb.name


@pytest.mark.parametrize(("name", "roles"), [("ape", {"finger", "ear"}), ("bat", {"wing", "trailing", "ear"})])
def test_fingers_ears_and_membranes_are_part_of_the_skin(name, roles):
    skin = skin_of(name, 0)
    pieces = component_labels(skin.mesh.faces, len(skin.mesh.positions))
    joined = set(skin.mesh.owners[pieces == pieces[0]].tolist())
    assert {index for index, chain in enumerate(skin.body.chains) if chain.role in roles} <= joined


def test_toes_are_part_of_the_skin():
    skin = skin_of("raptor", 0)
    leg = skin.body.chains[skin.body.index["leg1_L"]]
    toes = leg.tubes[0]
    gaps = KDTree(skin.mesh.positions[: skin.cage.quads.skin_vertices]).query(toes.points[:, -1])[0]
    assert len(gaps) == 3 and gaps.max() < 1.5 * toes.radii.max()


def covered(uvs, side=1024):
    picture = Image.new("1", (side, side))
    for corners in (uvs * side).reshape(len(uvs), -1).tolist():
        ImageDraw.Draw(picture).polygon(corners, fill=1)
    return np.mean(picture)


def flat_areas(uvs):
    first, second = uvs[:, 2] - uvs[:, 0], uvs[:, 3] - uvs[:, 1]
    return (first[:, 1] * second[:, 0] - first[:, 0] * second[:, 1]) / 2


@pytest.mark.parametrize("name", ["wolf", "dragon", "serpent", "hydra", "octopus"])
def test_uvs_lie_in_the_square_unflipped_and_without_overlap(name):
    uvs = skin_of(name, 0).cage.uvs(0)
    areas = flat_areas(uvs)
    assert uvs.min() > 0 and uvs.max() < 1 and areas.min() > 0
    assert covered(uvs) > max(0.995 * areas.sum(), 0.6)


def test_a_wolfs_skin_has_few_islands_fills_the_square_and_has_twice_the_density_on_the_face():
    skin = skin_of("wolf", 0)
    quads, points = skin_quads(skin), skin.mesh.positions
    uvs = skin.cage.uvs(0)[: len(quads)]
    keys = np.unique(np.column_stack([quads.ravel(), uvs.reshape(-1, 2).round(6)]), axis=0, return_inverse=True)[
        1
    ].reshape(-1, 4)
    islands = component_labels(keys[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), keys.max() + 1)
    assert islands.max() < 40 and covered(uvs) > 0.65
    areas = np.linalg.norm(
        np.cross(points[quads[:, 2]] - points[quads[:, 0]], points[quads[:, 3]] - points[quads[:, 1]]), axis=1
    )
    owners = skin.mesh.owners[quads[:, 0]]
    head, torso = (
        flat_areas(uvs)[owners == own].sum() / areas[owners == own].sum() for own in (skin.body.index["head"], 0)
    )
    assert np.sqrt(head / torso) == pytest.approx(2, abs=0.3)


def test_every_level_has_the_same_uv_layout():
    cage = skin_of("frog", 0).cage
    assert cage.uvs(2)[::16, 0] == pytest.approx(cage.uvs(0)[:, 0])
    assert len(cage.uvs(2)) == len(quads_of(cage.subdivided(2).mesh.faces))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wolf", "ogre", "bear", "raptor", "dragon", "octopus"])
def test_no_clip_stretches_an_edge_to_three_times_its_length(name):
    assert 1.3 < worst_stretch(skin_of(name), every=4) <= 3


def test_a_draft_has_the_hump_of_the_finished_skin():
    genes = {"torso.hump.count": 1, "torso.hump.0.place": 0.5, "torso.hump.0.breadth": 2.2, "head.count": 0}
    body = build_body(Genome.from_genes(genes))
    draft, finished = (build_cage(body, draft).mesh.positions[:, 1].max() for draft in (True, False))
    assert draft == pytest.approx(finished, rel=0.02)
