"""A whole stage as one animated GLB."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from beastwright.core.animation import FRAME_RATE
from beastwright.core.mesh_asset.materials import Materials, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.core.stage.ground_mesh import HORIZON, build_ground
from beastwright.core.stage.height_map import HeightMap, height_map_of
from beastwright.core.stage.low_poly_shapes import Shape
from beastwright.core.stage.props import instances_of, shape_for
from beastwright.core.stage.stage import ASPECT, Stage
from beastwright.core.vectors import LEFT, UP, Floats
from beastwright.rig.animation.clip_library import SampledClip
from beastwright.rig.baking.export_mesh import build_export_meshes
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.exporters.export_data import SkinData
from beastwright.rig.exporters.gltf_writer import GltfWriter
from beastwright.rig.quaternions import from_rotvec, multiply, rotate
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skeleton import WorldPose
from beastwright.rig.stage.animate_agents import animate_agent
from beastwright.rig.stage.herd_members import Genes, genome_of
from beastwright.rig.stage.trajectories import Agent

CLIP = "stage"
_MOST_TRIANGLES = 20_000  # in each creature


def exported_body(name: str, genes: Genes) -> tuple[MeshAsset, SkinData]:
    options = ExportOptions(texture=False, max_triangles=_MOST_TRIANGLES)
    [(skinned_mesh, asset)] = build_export_meshes(name[-200:], build_rigged_body(genome_of(genes)), options)
    return replace(asset, morphs=()), SkinData(skinned_mesh.skeleton, skinned_mesh.weights, ())


def exported_pose(agent: Agent, land: HeightMap, seconds: float) -> WorldPose:
    frames = round(seconds * FRAME_RATE)
    return animate_agent(agent, land, seconds, np.linspace(0, seconds, frames + 1))


def stage_glb(
    stage: Stage, bodies: Mapping[Genes, tuple[MeshAsset, SkinData]], acts: Iterable[tuple[Agent, WorldPose]]
) -> bytes:
    """Copies share their meshes. Each creature has a skeleton of its own, which rests as it is in the first frame."""
    file, land = GltfWriter(), height_map_of(stage.terrain, stage.roads)
    ground = build_ground(land)
    for shape in (ground.terrain, ground.horizon, *ground.roads):
        file.roots.append(file.add("nodes", {"name": shape.name, "mesh": _add_shape(file, shape)}))
    groups: dict[str, list[int]] = {}
    for pattern, copies in instances_of(stage, land).items():
        mesh, group = _add_shape(file, shape_for(pattern)), groups.setdefault(pattern.kind, [])
        for point, turn, size in zip(*copies, strict=True):
            node = {"name": f"{pattern.kind}_{len(group) + 1}", "mesh": mesh, "scale": [float(size)] * 3}
            group.append(file.add("nodes", node | _placed(point, from_rotvec(turn * UP))))
    file.roots += [file.add("nodes", {"name": f"{kind}s", "children": group}) for kind, group in groups.items()]

    meshes, keyed = {genes: file.add_mesh(body[0].name, *body) for genes, body in bodies.items()}, []
    for number, (agent, world_pose) in enumerate(acts, 1):
        skin_data, first = bodies[agent.genes][1], len(file.lists["nodes"])
        skin = file.add_skin(agent.name, skin_data.skeleton, f"c{number}_")
        rotations, translations = skin_data.keys(SampledClip(CLIP, world_pose))
        for node, rotation, translation in zip(file.lists["nodes"][first:], rotations[0], translations[0], strict=True):
            node |= _placed(translation, rotation)
        keyed.append((first, skin_data.skeleton, rotations, translations))
        file.roots.append(file.add("nodes", {"name": agent.name, "children": [first]}))
        file.roots.append(file.add("nodes", {"name": f"{agent.name}_mesh", "mesh": meshes[agent.genes], "skin": skin}))
    if keyed:
        file.add_animation(CLIP, keyed)
    _add_camera(file, stage)
    return file.glb()


def _placed(point: Floats, turn: Floats) -> dict[str, list[float]]:
    return {"translation": point.round(7).tolist(), "rotation": turn.round(9).tolist()}


def _add_shape(file: GltfWriter, shape: Shape) -> int:
    name, points, normals, colours, faces = shape
    submeshes, materials = (Submesh(0, len(faces), 0),), Materials((matt(name, roughness=0.95),))
    return file.add_mesh(
        name, MeshAsset(name, points, faces, submeshes, normals=normals, colours=colours, materials=materials)
    )


def _add_camera(file: GltfWriter, stage: Stage) -> None:
    view = stage.view
    turn = multiply(from_rotvec(view.yaw * UP), from_rotvec(-view.pitch * LEFT))
    eye = np.array([view.x, view.y, view.z]) + rotate(turn, np.array([0, 0, view.distance]))
    lens = {"aspectRatio": ASPECT, "yfov": 2 * math.atan(view.spread / ASPECT), "znear": view.distance / 50}
    lens["zfar"] = view.distance + 2 * HORIZON * stage.terrain.size
    camera = file.add("cameras", {"type": "perspective", "perspective": lens})
    file.roots.append(file.add("nodes", {"name": "camera", "camera": camera, **_placed(eye, turn)}))
