"""Gives the meshes of one export a single list of materials, which holds only those that they use."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar

from beastwright.core.mesh_asset.materials import Materials, TextureImage, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.texture_mapping import with_texture_numbers

T = TypeVar("T")


class _Numbered(Generic[T]):
    def __init__(self) -> None:
        self._items: dict[Hashable, tuple[int, T]] = {}

    def number(self, key: Hashable, item: T) -> int:
        return self._items.setdefault(key, (len(self._items), item))[0]

    @property
    def items(self) -> tuple[T, ...]:
        return tuple(item for _, item in self._items.values())


def with_shared_materials(assets: Sequence[MeshAsset]) -> list[MeshAsset]:
    """A mesh with no material gets one, because how it looks depends on whether that mesh has vertex colours."""
    each, textures, samplers = (_Numbered[Mapping[str, Any]]() for _ in range(3))
    pictures = _Numbered[TextureImage]()

    def texture_number(own: Materials, index: int) -> int:
        texture = dict(own.textures[index])
        texture["source"] = pictures.number((own, texture["source"]), own.pictures[texture["source"]])
        if "sampler" in texture:
            texture["sampler"] = samplers.number((own, texture["sampler"]), own.samplers[texture["sampler"]])
        return textures.number((own, index), texture)

    def material_number(asset: MeshAsset, index: int | None) -> int:
        own = asset.materials
        if index is None:
            return each.number(asset.factor(None), matt("clay", asset.factor(None)[:3]))
        return each.number((own, index), with_texture_numbers(own.each[index], partial(texture_number, own)))

    renumbered = [
        tuple(submesh._replace(material=material_number(asset, submesh.material)) for submesh in asset.submeshes)
        for asset in assets
    ]
    shared = Materials(each.items, textures.items, samplers.items, pictures.items)
    return [replace(asset, submeshes=own, materials=shared) for asset, own in zip(assets, renumbered, strict=True)]
