"""A realistic creature's maps and cards, as other programs read them."""

import io

import numpy as np
import pytest
from PIL import Image
from pxr import Usd, UsdGeom, UsdSkel
from scipy.spatial import KDTree

from beastwright.core import BeastwrightError, load_archetype
from beastwright.core.colour import from_srgb
from beastwright.core.hide.surface import SurfaceSampler
from beastwright.core.skin.mesh import barycentric_matrix, sampling_matrix
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import edited
from tests.support.readers import Glb, broken_rules, khronos_problems

pytestmark = pytest.mark.slow
WOLF = load_archetype("wolf")
GOLEM = edited("toad", {"coat.covering": "stone", "coat.glow": 1, "coat.grain": 2})


def exported(creature, folder, **options):
    return export_creature(creature, folder, ExportOptions(**{"clips": [], "texture_size": 1024} | options)).path


def picture(glb, name):
    (index,) = (i for i, image in enumerate(glb.json["images"]) if image["name"].endswith(name))
    return np.asarray(Image.open(io.BytesIO(glb.picture(index)))) / 255


def at(pixels, uvs):
    return pixels[(uvs[:, 1] * len(pixels)).astype(int), (uvs[:, 0] * pixels.shape[1]).astype(int)]


@pytest.fixture(scope="module")
def golem(tmp_path_factory):
    return exported(GOLEM, tmp_path_factory.mktemp("golem"))


def test_a_realistic_export_has_four_maps_of_the_size_asked_for(golem):
    glb = Glb(golem)
    assert (khronos_problems([golem]), broken_rules(golem)) == ({}, [])
    for name in ("_colour", "_occlusion_roughness", "_normal", "_emission"):
        assert picture(glb, name).shape == (1024, 1024, 3) and picture(glb, name).std(axis=(0, 1)).max() > 0.02
    assert {"normalTexture", "emissiveTexture", "occlusionTexture"} <= glb.json["materials"][0].keys()
    with pytest.raises(BeastwrightError, match="1024, 2048, 4096"):
        ExportOptions(texture_size=512)


def test_the_normal_map_leans_downhill_in_the_exported_tangent_frames(golem):
    glb, skin = Glb(golem), build_skinned_mesh(GOLEM.genome)
    faces = glb.faces_of(glb.primitives[:1])
    points = glb.attribute("POSITION").astype(float)
    faces = faces[np.argsort(np.linalg.norm(np.subtract(*points[faces[:, :2].T]), axis=1))[-4000:]]
    own = KDTree(skin.mesh.positions).query(points[faces])[1]
    normal, tangent, uvs = (glb.attribute(name)[faces].mean(axis=1) for name in ("NORMAL", "TANGENT", "TEXCOORD_0"))
    right, up, _ = (2 * at(picture(glb, "_normal"), uvs) - 1).T
    lean = right[:, None] * tangent[:, :3] + up[:, None] * np.cross(normal, tangent[:, :3]) * tangent[:, 3:]
    sampler = SurfaceSampler(skin.mesh, skin.markings, skin.hide)
    for step in np.array([[-1, 1, 0], [0, -1, 1]]):
        fractions = (np.tile(1 / 3 + way * step, (len(own), 1)) for way in (0.05, -0.05))
        ahead, behind = (
            sampler.at(barycentric_matrix(own, each, len(skin.mesh.positions))).height for each in fractions
        )
        along = np.einsum("fi,fci,c->f", lean, points[faces], step)
        assert np.corrcoef(along, behind - ahead)[0, 1] > 0.6


def test_the_colour_map_has_no_seams(golem):
    """The two sides of a seam differ no more than neighbouring pixels do."""
    glb = Glb(golem)
    points, uvs, colour = glb.attribute("POSITION"), glb.attribute("TEXCOORD_0"), picture(glb, "_colour")
    one, other = KDTree(points).query_pairs(1e-9, output_type="ndarray").T
    apart = np.abs(uvs[one] - uvs[other]).max(axis=1) > 0.004
    here, there = uvs[one[apart]], uvs[other[apart]]
    beside = np.abs(at(colour, here) - at(colour, here + 1 / 1024)).mean()
    assert len(here) > 500 and np.abs(at(colour, here) - at(colour, there)).mean() < 1.3 * beside


def test_fur_is_masked_cards_in_the_coats_colour_that_fit_the_budget_and_every_level(tmp_path):
    path = exported(WOLF, tmp_path, max_triangles=20_000, lods=2)
    glb, lower = Glb(path), Glb(path, 1)
    assert (khronos_problems([path]), broken_rules(path), broken_rules(path, mesh=1)) == ({}, [], [])
    material = glb.material_of(glb.primitives[-1])
    assert (material["name"], material["alphaMode"], material["doubleSided"]) == ("Wolf_fur", "MASK", True)
    cards, fewer = (each.faces_of(each.primitives[-1:]) for each in (glb, lower))
    assert 16_000 < len(glb.faces) <= 20_000 and (len(cards), len(fewer)) == (6000, 3000)
    points, joints = glb.attribute("POSITION"), glb.attribute("JOINTS_0")
    skin, roots = np.unique(glb.faces_of(glb.primitives[:1])), cards[::4, 0]
    nearest = skin[KDTree(points[skin]).query(points[roots])[1]]
    assert (joints[roots, :1] == joints[nearest, :2]).any(axis=1).mean() > 0.9
    spread = sampling_matrix(points, cards, 20_000)
    texels = at(picture(glb, "_fur"), spread @ glb.attribute("TEXCOORD_0"))
    assert 0.2 < (hairs := texels[:, 3] > material["alphaCutoff"]).mean() < 0.7
    coat = from_srgb(at(picture(glb, "_colour"), glb.attribute("TEXCOORD_0")[nearest])).mean(axis=0)
    assert from_srgb(texels[hairs, :3]).mean(axis=0) == pytest.approx(coat, rel=0.3)


def test_usd_has_skinned_curves_along_the_fur(tmp_path):
    stage = Usd.Stage.Open(str(exported(WOLF, tmp_path, format="usd", for_maya=True)))
    curves, mesh = (stage.GetPrimAtPath(f"/Wolf/{name}") for name in ("FurGuides", "Mesh"))
    points, skin = (np.array(UsdGeom.PointBased(each).GetPointsAttr().Get()) for each in (curves, mesh))
    assert len(points) == sum(UsdGeom.BasisCurves(curves).GetCurveVertexCountsAttr().Get()) > 3000
    assert KDTree(skin).query(points)[0].max() < 0.03 * np.ptp(skin, axis=0).max()
    assert len(UsdSkel.BindingAPI(curves).GetJointWeightsPrimvar().Get()) == 4 * len(points)


def test_the_finest_subdivision_has_the_relief_in_its_vertices():
    cage = build_skinned_mesh(edited("serpent", {"coat.covering": "stone"}).genome, draft=True)
    fine = cage.subdivided(3, draft=True)
    heights = np.einsum("vi,vi->v", fine.mesh.positions - fine.subdivision.mesh.positions, fine.mesh.normals)
    assert 3e-4 < heights.std() / np.ptp(fine.mesh.positions, axis=0).max() < 0.01
    assert fine.mesh.positions[:, 1].min() == 0
