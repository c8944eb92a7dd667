"""The creature's quad skin, wrapped onto a sculpt that differs from it."""

import io
import sys
from dataclasses import replace

import manifold3d
import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial import KDTree

from beastwright.core import Pool
from beastwright.core.colour import to_srgb
from beastwright.core.errors import BeastwrightError, PoolError
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.materials import PBR, Materials, TextureImage, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.core.mesh_asset.serialisation import pack
from beastwright.core.skin.mesh import sample_surface, triangulated
from beastwright.core.skin.union import fuse
from beastwright.core.triangles import vertex_normals
from beastwright.core.vectors import cross, dot, length, unit
from beastwright.rig.binding.binding import bind, open_bound
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.exporters.export import write_export
from beastwright.rig.rest_pose import rest_rotations
from beastwright.rig.retopology import retopology
from beastwright.rig.retopology.cage_parts import parts_of
from beastwright.rig.retopology.extra_shells import extra_shells
from beastwright.rig.retopology.eyes import eye_seats, old_eyes, with_eyes_seated
from beastwright.rig.retopology.planting import planted
from beastwright.rig.retopology.quad_graph import QuadGraph
from beastwright.rig.retopology.rays import RayScene
from beastwright.rig.retopology.sculpt import Samples, Sculpt
from beastwright.rig.retopology.sculpt_materials import SculptMaterials, SurfacePoints
from beastwright.rig.skin_weights import Weights
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import stylised
from tests.support.readers import Glb, khronos_problems

WOLF = stylised("wolf")


def asset_of(positions, faces, **more):
    return MeshAsset("mine", np.asarray(positions, float), np.asarray(faces), (Submesh(0, len(faces), None),), **more)


def paint(points):
    return 0.35 + 0.25 * np.sin(points @ [[9, 0, 0], [0, 11, 4], [7, 0, 13]])


@pytest.fixture(scope="module")
def sculpt():
    """It is wider than the wolf and bent, with its mouth shut, ribs, a spike on its back and colours of its own."""
    skin = build_skinned_mesh(WOLF.genome)
    mesh = fuse(skin.posed(skin.skeleton.forward_kinematics(rest_rotations(skin.body, skin.skeleton))))
    size, (_, _, middle) = np.ptp(mesh.positions, axis=0).max(), skin.body.chains[0].joints.mean(axis=0)
    back = mesh.positions[np.abs(mesh.positions[:, 2] - middle) < 0.02 * size, 1].max()
    spike = manifold3d.Manifold.cylinder(0.2 * size, 0.014 * size, 0.006 * size, 12).rotate((-90, 0, 0))
    solid = manifold3d.Manifold(manifold3d.Mesh(mesh.positions.astype("f4"), mesh.faces.astype("u4")))
    fine = (solid + spike.translate((0, back - 0.02 * size, middle))).refine_to_length(0.009 * size).to_mesh()
    points, faces = np.array(fine.vert_properties[:, :3], float), np.array(fine.tri_verts, int)
    ribs = 0.001 * size * (1 + np.sin(200 * points[:, 2:] / size)) * (np.abs(points[:, 2:] - middle) < 0.15 * size)
    points = (points + ribs * vertex_normals(points, faces)) * (1.12, 1, 1)
    points[:, 1] += 0.03 * points[:, 1] * np.sin(6 * points[:, 2] / size)
    return asset_of(points, faces, colours=paint(points))


@pytest.fixture(scope="module")
def binding(sculpt):
    return bind(WOLF.genome, sculpt, ImportOptions(up="+y", facing="+z", unit="m", retopologise=True))


@pytest.fixture(scope="module")
def glb(binding, tmp_path_factory):
    path = tmp_path_factory.mktemp("wrapped") / "wolf.glb"
    write_export(WOLF, path, ExportOptions(geometry="mesh", texture_size=1024, clips=[]), binding)
    assert not khronos_problems([path])
    return Glb(path)


@pytest.fixture(scope="module")
def shown(binding):
    """The skin that the viewport shows, and its positions in the sculpt's pose."""
    skin, asset = binding.retopology.preview()
    return skin, asset, skin.weights.deform(asset.positions, binding.retopology.shape.skin_matrices)


def vertices_of(asset, surface):
    spans = (each for each in asset.submeshes if asset.materials.each[each.material]["name"].endswith(surface))
    return np.unique(np.concatenate([asset.faces[start:stop] for start, stop, _ in spans]))


def visible(points, faces, chosen):
    """Which of the chosen vertices can be seen from outside."""
    return RayScene(points, faces).exposure(points[chosen], vertex_normals(points, faces)[chosen]) > 0.3


@pytest.mark.slow
def test_the_skin_is_closed_quads_that_lie_on_the_sculpt_and_its_spike(binding, shown):
    (_, asset, posed), sculpted = shown, binding.sculpted
    assert (asset.polygons.sizes == 4).all()
    surface = trimesh.Trimesh(asset.positions[: asset.own_count], asset.origins[asset.faces], process=False)
    assert surface.is_watertight
    assert (surface.face_adjacency_angles > 2.1).mean() < 0.002
    ours, theirs = (
        sample_surface(posed, asset.faces, 60_000),
        sample_surface(sculpted.positions, sculpted.faces, 60_000),
    )
    outer = np.arange(0, asset.own_count, 5)
    outer = outer[visible(posed, asset.faces, outer)]
    for gaps in (KDTree(ours).query(Sculpt(sculpted).samples.points[::20])[0], KDTree(theirs).query(posed[outer])[0]):
        assert gaps.mean() < 0.002 * sculpted.size
        assert np.percentile(gaps, 99) < 0.008 * sculpted.size
    assert posed[:, 1].max() == pytest.approx(sculpted.bounds[1, 1], abs=0.01 * sculpted.size)
    assert "separate piece" in binding.notes[0]


@pytest.mark.slow
def test_a_shut_mouth_opens_on_teeth_and_the_eyes_blink(shown):
    skin, asset, posed = shown
    mouth, eyes = vertices_of(asset, "_mouth"), vertices_of(asset, "_eyes")
    assert visible(posed, asset.faces, mouth).mean() < 0.03
    assert visible(asset.positions, asset.faces, mouth).mean() > 0.15
    blink = np.array([1.0 * morph.name.startswith("blink") for morph in skin.face.morphs])
    shut = skin.face.deformed(asset.positions, asset.normals, blink, None)[0]
    assert visible(asset.positions, asset.faces, eyes).sum() > 20
    assert not visible(shut, asset.faces, eyes).any()
    for chain in (chain for chain in skin.face.chains if chain.name.startswith("eye")):
        radii = length(asset.positions[eyes] - chain.joints[0])
        own = radii[radii <= np.median(radii)]
        assert np.ptp(own) < 0.2 * own.mean()


@pytest.mark.slow
def test_the_export_has_the_face_and_the_sculpts_colour_and_relief(binding, glb):
    assert {"eye_L", "jaw"} <= set(glb.joint_names)
    assert "blink_L" in glb.json["meshes"][0]["extras"]["targetNames"]
    sculpted, material, corners = binding.sculpted, glb.material_of(glb.primitive), glb.faces_of([glb.primitive])
    points, normals, tangents, uvs = (
        glb.attribute(name)[corners].mean(axis=1) for name in ("POSITION", "NORMAL", "TANGENT", "TEXCOORD_0")
    )
    gaps, nearest = KDTree(sculpted.positions).query(points)
    middle = binding.body.chains[0].joints[:, 2].mean()
    flank = (np.abs(points[:, 2] - middle) < 0.12 * sculpted.size) & (gaps < 0.003 * sculpted.size)

    def texels(use):
        picture = np.asarray(Image.open(io.BytesIO(glb.picture(glb.json["textures"][use["index"]]["source"]))))
        return picture[tuple((uvs[flank, ::-1] * len(picture)).astype(int).T)] / 255

    assert np.abs(texels(material[PBR]["baseColorTexture"]) - to_srgb(sculpted.colours[nearest[flank]])).mean() < 0.01
    (x, y, z), right, out = (2 * texels(material["normalTexture"]) - 1).T[..., None], tangents[flank], normals[flank]
    mapped = unit(x * right[:, :3] + y * cross(out, right[:, :3]) * right[:, 3:] + z * out)
    starts = points[flank] + 0.003 * sculpted.size * out
    hits = RayScene(sculpted.positions, sculpted.faces).cast(starts, -unit(out), np.ones(len(out)))
    wanted = unit(np.einsum("nc,nck->nk", hits.fractions, sculpted.smooth_normals()[sculpted.faces[hits.faces]]))
    assert np.median(length(mapped - wanted)) < 0.3 * np.median(length(unit(out) - wanted))


@pytest.mark.slow
def test_it_takes_subdivisions_budgets_and_levels_of_detail(binding, shown):
    options = ExportOptions(geometry="mesh", texture=False, subdivide=0, max_triangles=9000, lods=2)
    first, second = (asset for _, asset in binding.retopology.export_meshes("Wolf", options))
    assert 2 * len(second.faces) <= len(first.faces) <= 9000 < len(shown[1].faces)
    assert np.median(np.abs(first.colours - paint(first.positions))) < 0.03
    assert first.morphs


@pytest.mark.slow
def test_a_stored_wrap_is_opened_without_wrapping_unless_the_mesh_has_moved(binding, sculpt, monkeypatch):
    def refuse(*_):
        raise RuntimeError

    monkeypatch.setattr(retopology, "Sculpt", refuse)
    opened = open_bound(binding.packed(), WOLF.genome)
    assert opened.retopology.packed() == binding.retopology.packed()
    assert np.array_equal(opened.asset.positions, sculpt.positions)
    with pytest.raises(RuntimeError):
        retopology.open_retopology(opened.retopology.packed(), WOLF.genome, opened.sculpted.moved(1.01 * np.eye(4)[:3]))
    with pytest.raises(PoolError, match="damaged"):
        retopology.open_retopology(pack({}, {}), WOLF.genome, sculpt)


@pytest.mark.slow
def test_soles_that_a_pose_has_sunk_stand_on_the_floor_and_still_lead_to_the_sculpt(binding):
    cage, shape = binding.retopology.cage, binding.retopology.shape
    sunk, weights = shape.positions - (0, 0.01 * binding.sculpted.size, 0), Weights(shape.joints, shape.amounts)
    stood = planted(cage, shape._replace(positions=sunk, finer=sunk), weights)
    assert stood.finer[:, 1].min() == pytest.approx(0, abs=1e-4)
    assert stood.positions[:, 1].min() == pytest.approx(0, abs=1e-4)
    before, after = weights.deform(sunk, shape.skin_matrices), weights.deform(stood.finer, stood.skin_matrices)
    assert np.allclose(before, after, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("pair", [True, False])
def test_eyes_lie_flush_with_the_size_and_iris_of_a_painted_pair_and_never_share_one_spot(binding, pair, monkeypatch):
    monkeypatch.setattr("beastwright.rig.retopology.sculpt._SAMPLES", 6000)
    cage, blue = binding.retopology.cage, (0.02, 0.1, 0.7)
    parts, rest = parts_of(cage.cage), cage.mesh.positions
    graph, own = QuadGraph(cage.cage.quads.quads, len(rest)), np.ptp(rest[parts.eyes[0].ball], axis=0).max() / 2
    centres = np.array([rest[eye.ball].mean(axis=0) for eye in parts.eyes])
    near = parts.skin & (length(rest - centres.mean(axis=0)) < 8 * own)
    eyeless = graph.filled(rest, graph.grown(parts.lids))
    points, faces = trimesh.remesh.subdivide(eyeless, triangulated(graph.quads[near[graph.quads].all(axis=1)]))
    points, faces = trimesh.remesh.subdivide(points, faces)
    spots = [eyeless[eye.lids].mean(axis=0) for eye in parts.eyes]
    spots = points[KDTree(points).query(spots if pair else [centres.mean(axis=0) + np.array([0, own, own])])[1]]
    painted = KDTree(spots).query(points)[0] < 0.7 * own
    target = Sculpt(asset_of(points, faces, colours=np.where(painted[:, None], blue, 0.5)))

    seats = eye_seats(cage, graph, rest, parts, target)
    seated = with_eyes_seated(graph, rest, parts, seats, target)
    assert length(seats[0].spot.point - seats[1].spot.point) > 0.7 * length(centres[0] - centres[1])
    for eye, spot, _, _ in seats:
        ball = seated[eye.ball]
        assert 0 < ((ball - spot.point) @ spot.normal).max() < 0.25 * spot.radius
        assert ((seated[eye.lids] - spot.point) @ spot.normal).max() < 0.4 * own
        if pair:
            assert np.ptp(ball, axis=0).max() / 2 == pytest.approx(0.7 * own, rel=0.15)
            assert np.allclose(spot.iris, blue, atol=0.01)
            assert old_eyes(points[painted], seats).all()
        else:
            assert spot.iris is None


@pytest.mark.parametrize(("place", "kept"), [("back", True), ("sole", False), ("wing", False)])
def test_a_low_sheet_becomes_a_shell_except_at_a_sole_or_on_a_wing(place, kept):
    skin = np.mgrid[-0.03:0.03:0.004, 0:1, -0.02:0.08:0.004].reshape(3, -1).T
    sheet = np.mgrid[0:1, 0:0.025:0.003, 0:0.06:0.003].reshape(3, -1).T.repeat(2, axis=0)
    sides = np.tile([[1.0, 0, 0], [-1, 0, 0]], (len(sheet) // 2, 1))
    samples = Samples(sheet, sides, 0 * sheet, np.zeros(len(sheet)), 0.003**2)
    masks = (np.full(len(skin), place == name) for name in ("mouth", "wing", "sole"))
    assert (extra_shells(samples, skin, np.tile([0, 1.0, 0], (len(skin), 1)), *masks, 1.0) is not None) == kept


def test_samples_face_outward_however_it_is_wound_and_leave_out_buried_pieces():
    ball = trimesh.creation.icosphere(2)
    faces = np.vstack([ball.faces[:, ::-1], ball.faces + len(ball.vertices)])
    target = Sculpt(asset_of(np.vstack([ball.vertices, ball.vertices / 2]), faces))
    assert dot(target.samples.points, target.samples.normals).min() > 0.9
    assert not target.coloured


def test_materials_give_their_textures_factors_and_normal_maps():
    def picture(*colours):
        file = io.BytesIO()
        Image.fromarray(np.array([colours], np.uint8).repeat(8, axis=1)).save(file, "PNG")
        return TextureImage("map", file.getvalue())

    material = matt("paint", (0.5, 1, 1), roughness=0.3) | {"normalTexture": {"index": 1}}
    material[PBR] |= {"baseColorTexture": {"index": 0}, "metallicFactor": 1}
    pictures = picture((255, 0, 0), (0, 0, 255)), picture((218, 128, 218), (128, 218, 218))
    asset = asset_of(
        [[0, 0, 0], [1, 0, 0], [0, 1, 0]],
        [[0, 1, 2]],
        uvs=(np.array([[0, 1], [1, 1], [0, 0.0]]),),
        materials=Materials((material,), ({"source": 0}, {"source": 1}), (), pictures),
    )
    materials = SculptMaterials(replace(asset, submeshes=(Submesh(0, 1, 0),)), 64)
    points = SurfacePoints(np.zeros(2, int), np.array([[0.65, 0.25, 0.1], [0.15, 0.75, 0.1]]))
    assert np.allclose(materials.colours(points), [[0.5, 0, 0, 1], [0, 0, 1, 1]])
    assert np.allclose(materials.finishes(points, np.zeros((2, 3))), [1, 0.3, 1])
    assert np.allclose(materials.normals(points), np.sqrt([[0.5, 0, 0.5], [0, 0.5, 0.5]]), atol=0.01)


def test_without_embree_the_error_says_what_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "embreex.rtcore_scene", None)
    with pytest.raises(BeastwrightError, match="embreex"):
        RayScene(np.eye(3), np.array([[0, 1, 2]]))


@pytest.mark.slow
def test_a_pool_knows_which_meshes_are_retopologised(binding):
    with Pool("a.pool", create=True) as pool:
        pool.add_generation([WOLF])
        [entry], answers = pool.entries(), []
        for each in (binding, replace(binding, retopology=None)):
            pool.meshes.set(entry.id, each.packed())
            answers.append(pool.meshes.is_retopologised(entry.id))
    assert answers == [True, False]
