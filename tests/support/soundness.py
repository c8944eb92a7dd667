"""Looks for what would make an artist call a creature broken."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import trimesh

from beastwright.core.anatomy.body import ChainType, Locomotion
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.layout.limb_clearance import pierces, rib_sheet
from beastwright.core.skin.build import build_cage
from beastwright.core.skin.mesh import component_labels, separate_vertices
from beastwright.core.skin.union import union
from beastwright.core.vectors import unit
from beastwright.rig.display_pose import build_display_pose
from beastwright.rig.retopology.rays import RayScene
from beastwright.rig.rigged_body import RiggedBody

FAULTS = ("off the floor", "floating piece", "limb through")
LIMBS = (ChainType.LEG, ChainType.ARM, ChainType.WING, ChainType.FIN, ChainType.TENTACLE, ChainType.APPENDAGE)
MIDDLE = (
    ChainType.SPINE,
    ChainType.TORSO,
    ChainType.NECK,
    ChainType.HEAD,
    ChainType.JAW,
    ChainType.TAIL,
    ChainType.LOBE,
)
_WAYS = np.linalg.qr([[1, 2, 3], [3, 1, 2], [2, 3, 1]])[0].repeat(2, axis=0) * np.tile([[1], [-1]], (3, 1))
_DEEP = 3e-4  # of the creature's size, which is more than the union moves its pieces


def faults(genome):
    """What is wrong with its finished skin, as {fault: where}."""
    return body_faults(build_body(genome))


def body_faults(body):
    return mesh_faults(body, build_cage(body).subdivided(1).mesh)


def mesh_faults(body, mesh):
    skin = separate_vertices(mesh)
    surface = trimesh.Trimesh(skin.positions.astype(np.float32), skin.faces)  # welded by position, as importers do
    closed = surface.is_watertight and surface.is_winding_consistent and surface.volume > 0
    return ({} if closed else {"not watertight": True}) | layout_faults(body, skin)


def layout_faults(body, skin):
    found = (
        _off_the_floor(body, skin),
        [] if _plainly_joined(skin) else _floating(body, union(skin)),
        crossings(body),
    )
    return {fault: where for fault, where in zip(FAULTS, found, strict=True) if where}


def _off_the_floor(body, skin):
    height = skin.positions[:, 1] / np.ptp(skin.positions, axis=0).max()
    if body.locomotion is Locomotion.DRIFT:
        return [] if 0.01 < height.min() < 0.2 else ["spine"]
    down = {body.chains[owner] for owner in np.unique(skin.owners[height < 1e-3])}
    legs = body.having(ChainType.LEG)
    if (not legs and body.having(ChainType.TORSO)) or body.locomotion is Locomotion.CRAWL:  # any part may bear it
        return [] if down and height.min() >= 0 else ["spine"]
    return [chain.name for chain in legs or body.chains[:1] if chain not in down or height.min() < 0]


def _plainly_joined(mesh):
    """Whether every piece reaches well into the largest, or into one that does. It saves making the union.

    A piece does if one of its vertices is inside the other, or one of its edges passes through the other's surface.
    """
    pieces, (a, b, c) = component_labels(mesh.faces, len(mesh.positions)), mesh.positions[mesh.faces.T]
    size, normals = np.ptp(mesh.positions, axis=0).max(), np.cross(b - a, c - a)
    reached = [np.bincount(pieces[mesh.faces[:, 0]], np.einsum("ij,ij->i", a, normals)).argmax()]
    left = np.flatnonzero(~np.isin(pieces, reached))
    while len(left) and len(reached):
        own = np.flatnonzero(np.isin(pieces[mesh.faces[:, 0]], reached))
        scene, inside = RayScene(mesh.positions, mesh.faces[own]), left
        for way in _WAYS:
            hits = scene.cast(mesh.positions[inside], np.tile(way, (len(inside), 1)), np.full(len(inside), 2 * size))
            inside = inside[(hits.faces >= 0) & (normals[own[hits.faces]] @ way > 0) & (hits.distances > _DEEP * size)]
        starts, ends = mesh.faces[np.isin(pieces[mesh.faces[:, 0]], np.setdiff1d(pieces[left], pieces[inside])), :2].T
        spans = mesh.positions[ends] - mesh.positions[starts]
        lengths = np.linalg.norm(spans, axis=1)
        hits = scene.cast(mesh.positions[starts], unit(spans), lengths)
        slopes = np.abs(np.einsum("ij,ij->i", unit(spans), unit(normals[own[hits.faces]])))
        through = (hits.faces >= 0) & (slopes * np.minimum(hits.distances, lengths - hits.distances) > _DEEP * size)
        reached = np.union1d(pieces[inside], pieces[starts[through]])
        left = left[~np.isin(pieces[left], reached)]
    return not len(left)


def _floating(body, mesh):
    """The parts that are in any solid piece outside the largest."""
    surface = trimesh.Trimesh(mesh.positions, mesh.faces, process=False)
    pieces = trimesh.graph.connected_component_labels(surface.edges, len(mesh.positions))
    a, b, c = mesh.positions[mesh.faces.T]
    volumes = np.bincount(pieces[mesh.faces[:, 0]], np.einsum("ij,ij->i", a, np.cross(b, c)), pieces.max() + 1)
    loose = (volumes > 0) & (volumes < volumes.max())
    largest = mesh.positions[mesh.faces[pieces[mesh.faces[:, 0]] == volumes.argmax()].T]
    for piece in np.flatnonzero(loose):  # Skin that passes through itself leaves slivers within the solid.
        loose[piece] = _winding_number(largest - mesh.positions[pieces == piece].mean(axis=0)) < 0.5
    return sorted({list(body.parts)[part] for part in mesh.parts[loose[pieces]]})


def _winding_number(corners):
    """It is 1 if the triangles (3, t, 3) enclose the origin, and 0 if they do not."""
    a, b, c = corners / np.linalg.norm(corners, axis=2, keepdims=True)
    return np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1)).sum() / (2 * np.pi)


def crossings(body):
    """Limbs whose centre line, once out of the body, is inside other flesh or through a wing, and heads in heads.

    Both the bind pose and the resting pose are tried. Limbs that only touch do not count.
    """
    skeleton = RiggedBody(body).skeleton
    resting = crossings_in(body, skeleton, skeleton.skin_matrices(build_display_pose(body, skeleton)))
    return sorted({*_crossings(body.chains), *(f"{pair} at rest" for pair in resting)})


def crossings_in(body, skeleton, skin_matrices):
    return set(_crossings([_posed(chain, skin_matrices[skeleton.chains[chain.name]]) for chain in body.chains]))


def _posed(chain, moves):
    """Each point follows its bone, and each section between two points gets a side axis of its own."""
    points = chain.profile.points
    middles = (chain.joints[1:] + chain.joints[:-1]) / 2
    halves = np.linalg.norm(np.diff(chain.joints, axis=0), axis=1) / 2
    own = moves[(np.linalg.norm(points[:, None] - middles, axis=2) / halves).argmin(axis=1)]
    moved = np.einsum("pij,pj->pi", own[:, :3, :3], points) + own[:, :3, 3]
    sides = own[:, :3, :3] @ chain.profile.side_axis
    return replace(chain, profile=replace(chain.profile, points=moved, side_axis=sides[:-1] + sides[1:]))


def _crossings(chains):
    named = {chain.name: chain for chain in chains}
    limb_of = {
        chain.name: chain.parent if chain.role in (ChainType.FINGER, ChainType.TRAILING) else chain.name
        for chain in chains
    }
    limbs = [chain for chain in chains if named[limb_of[chain.name]].role in LIMBS]
    middle = [chain for chain in chains if chain.role in MIDDLE]
    solids = {chain.name: SdfShapes.of(chain.profile) for chain in (*middle, *limbs)}
    lines = {}
    for chain in (*limbs, *(chain for chain in middle if chain.role is ChainType.TAIL)):
        line = _dense(chain.profile.points)
        if limb_of[chain.name] == chain.name:
            carriers = [other.name for other in middle if other is not chain] + [chain.parent]
            inside = np.any([_inside(solids[name], line) for name in set(carriers) if name in solids], axis=0)
            if inside.all() and chain.role in LIMBS:
                yield f"{chain.name} in the body"
            line = line[np.maximum.accumulate(~inside)]
        if len(line) > 1:
            lines[chain.name] = line
    points = np.concatenate([np.zeros((0, 3)), *lines.values()])
    owners = np.repeat([limb_of[name] for name in lines], [len(line) for line in lines.values()])
    for name, solid in solids.items() if lines else ():
        hit = set(owners[_inside(solid, points)]) - {limb_of[name], *_carrier_at_root(named, name)}
        yield from (f"{limb} in {limb_of[name]}" for limb in hit)
    heads = [chain for chain in chains if chain.role is ChainType.HEAD]
    for head, other in permutations(heads, 2):
        if min(solids[name].distance(_dense(head.profile.points)).min() for name in (other.name, other.parent)) < 0:
            yield f"{head.name} in {other.name}"
    for wing in (chain for chain in limbs if chain.role is ChainType.WING):
        ribs = np.array([chain.profile.points for chain in chains if chain.parent == wing.name])
        sheet = rib_sheet(ribs) if len(ribs) > 1 else ()
        for name, line in lines.items():
            if limb_of[name] != wing.name and pierces(np.stack([line[:-1], line[1:]], 1), sheet):
                yield f"{limb_of[name]} in {wing.name}"


def _inside(solid, points):
    low, high = solid.boxes
    inside = ((points >= low.min(axis=0)) & (points <= high.max(axis=0))).all(axis=1)
    if inside.any():
        inside[inside] = solid.distance(points[inside]) < 0
    return inside


def _carrier_at_root(named, name):
    """A limb's root is buried in the limb or tail that carries it, and may well cover that one's centre line."""
    return [named[name].parent] if named[name].role in (*LIMBS, ChainType.TAIL, ChainType.NECK, ChainType.LOBE) else []


def _dense(points):
    at = np.arange((len(points) - 1) * 6 + 1) / 6
    return np.column_stack([np.interp(at, np.arange(len(points)), column) for column in points.T])
