"""A program that reads an FBX file from standard input with ufbx, and writes its `UfbxScene` to standard output.

ufbx's Python binding counts references wrongly, and crashes the interpreter once one of its objects is freed.
So it has this process to itself, which keeps every object and ends without freeing them.
"""

import gc
import math
import os
import sys
from array import array
from collections.abc import Iterable
from typing import Any

import msgspec
import ufbx

from beastwright.rig.importers import fbx_scene as plain
from beastwright.rig.importers.fbx_format import MAGIC
from beastwright.rig.importers.text_lines import plain_lines

_PBR_INPUTS = (
    "base_color", "base_factor", "roughness", "glossiness", "metalness", "emission_color", "emission_factor", "opacity",
    "normal_map", "ambient_occlusion", "specular_color", "specular_factor", "displacement_map", "transmission_factor",
)  # fmt: skip
_FBX_INPUTS = ("transparency_color", "transparency_factor", "bump", "bump_factor", "reflection_factor")
_LISTS = (
    "skin_clusters", "anim_curves", "cameras", "lights", "line_curves", "nurbs_curves", "nurbs_surfaces",
    "nurbs_trim_surfaces", "cache_deformers",
)  # fmt: skip
_KEPT: list[Any] = []


def _kept(items: Iterable[Any]) -> list[Any]:
    """Every list of ufbx's objects has to be read through this."""
    _KEPT.append(listed := list(items))
    return listed


def _doubles(values: Any) -> bytes:
    return memoryview(values).tobytes()


def _integers(values: Any) -> bytes:
    """The binding has no buffer for these."""
    return array("I", values).tobytes()


def _layer(attribute: Any) -> plain.UfbxLayer:
    return plain.UfbxLayer(_doubles(attribute.values), _integers(attribute.indices))


def _geometry(mesh: Any) -> plain.UfbxGeometry:
    smoothing = len(mesh.edge_smoothing) or len(mesh.face_smoothing)
    has_normals = mesh.vertex_normal.exists and (smoothing or not mesh.generated_normals)
    return plain.UfbxGeometry(
        positions=_layer(mesh.vertex_position),
        faces=memoryview(mesh.faces).tobytes(),
        slots=_integers(mesh.face_material),
        normals=_layer(mesh.vertex_normal) if has_normals else None,
        uvs=[(each.name, _layer(each.vertex_uv)) for each in _kept(mesh.uv_sets) if each.vertex_uv.exists],
        colours=[_layer(each.vertex_color) for each in _kept(mesh.color_sets) if each.vertex_color.exists],
        shapes=[
            _shape(channel, deformer.name)
            for deformer in _kept(mesh.blend_deformers)
            for channel in _kept(deformer.channels)
            if channel.target_shape
        ],
        clusters=[
            plain.UfbxCluster(each.bone_node.typed_id, each.bind_to_world, each.geometry_to_bone, each.num_weights)
            for skin in _kept(mesh.skin_deformers)
            for each in _kept(skin.clusters)
            if each.bone_node
        ],
    )


def _shape(channel: Any, deformer: str) -> plain.UfbxShape:
    """Maya puts the name of the deformer before that of each channel, and ZBrush names only the shape."""
    shape, name = channel.target_shape, channel.name.removeprefix(f"{deformer}.")
    offsets = _integers(shape.offset_vertices), _doubles(shape.position_offsets), _doubles(shape.normal_offsets)
    return plain.UfbxShape(name or shape.name, channel.weight, *offsets, len(channel.keyframes) > 1)


def _nodes(scene: Any, role_key: str) -> list[plain.UfbxNode]:
    layers = [layer for layer in _kept(scene.display_layers) if not layer.visible]
    hidden = {node.typed_id for layer in layers for node in _kept(layer.nodes)}
    groups = [node for group in _kept(scene.lod_groups) for node in _kept(group.instances)]
    lower = {child.typed_id for group in groups for child in _kept(group.children)[1:]}
    return [
        plain.UfbxNode(
            name=node.name,
            parent=node.parent and node.parent.typed_id,
            to_world=node.node_to_world,
            geometry_to_world=node.geometry_to_world,
            geometry=node.mesh and node.mesh.typed_id,
            materials=[material.typed_id for material in _kept(node.materials)],
            hidden=not node.visible or node.typed_id in hidden,
            lower_lod=node.typed_id in lower,
            role="".join(role.value_str for role in _kept(filter(None, [node.props.find_prop(role_key)]))),
        )
        for node in _kept(scene.nodes)
    ]


def _input(given: Any) -> plain.UfbxInput:
    value = list(given.value_vec4[: 3 if given.value_components > 1 else 1]) if given.has_value else []
    files = _kept(given.texture.file_textures) if given.texture and given.texture_enabled else []
    return plain.UfbxInput(value, [texture.typed_id for texture in files])


def _material(material: Any) -> plain.UfbxMaterial:
    inputs = {name: _input(getattr(material.pbr, name)) for name in _PBR_INPUTS}
    inputs |= {name: _input(getattr(material.fbx, name)) for name in _FBX_INPUTS}
    opacity = _kept(filter(None, [material.props.find_prop("Opacity")]))
    inputs["Opacity"] = plain.UfbxInput([each.value_vec4.x for each in opacity], [])
    return plain.UfbxMaterial(material.name, material.shader_type.name, inputs, material.features.double_sided.enabled)


def _texture(texture: Any) -> plain.UfbxTexture:
    names = [name for name in (texture.relative_filename, texture.absolute_filename) if name]
    offset, turn, scale = texture.uv_transform
    return plain.UfbxTexture(
        names=names or [texture.name],
        content=texture.content,
        uv_set=texture.uv_set,
        clamped=(texture.wrap_u == ufbx.WrapMode.CLAMP, texture.wrap_v == ufbx.WrapMode.CLAMP),
        offset=offset[:2],
        scale=scale[:2],
        rotation=2 * math.atan2(turn.z, turn.w),
    )


def _scene(content: bytes, pictures: bool, most_triangles: int, role_key: str) -> plain.UfbxScene:
    scene: Any = ufbx.load_memory(
        content if content.startswith(MAGIC) else plain_lines(content),
        file_format=ufbx.FileFormat.FBX,
        ignore_animation=True,
        ignore_embedded=not pictures,
        generate_missing_normals=True,
        index_error_handling=ufbx.IndexErrorHandling.NO_INDEX,
        skip_mesh_parts=True,
        skip_skin_vertices=True,
        use_blender_pbr_material=True,
    )
    _KEPT.append(scene)
    meshes = _kept(scene.meshes)
    largest = max((mesh.num_triangles for mesh in meshes), default=0)
    return plain.UfbxScene(
        triangle_count=largest,
        creator=scene.metadata.creator,
        axes=scene.settings.axes,
        metres=scene.settings.unit_meters,
        nodes=_nodes(scene, role_key),
        geometries=[_geometry(mesh) for mesh in meshes if largest <= most_triangles],
        materials=[_material(material) for material in _kept(scene.materials)],
        textures=[_texture(texture) for texture in _kept(scene.textures)],
        holds=[name for name in _LISTS if len(getattr(scene, name))],
        truncated=any(each.type == ufbx.WarningType.TRUNCATED_ARRAY for each in _kept(scene.metadata.warnings)),
    )


if __name__ == "__main__":
    gc.disable()
    try:
        options = msgspec.json.decode(sys.argv[1])
        sys.stdout.buffer.write(msgspec.msgpack.encode(_scene(sys.stdin.buffer.read(), **options)))
        sys.stdout.buffer.flush()
    except Exception as error:
        print(repr(error), file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
