"""Decodes the two kinds of compressed geometry that glTF files hold: Draco and meshopt."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.errors import FileError
from beastwright.rig.importers.limits import MAX_BYTES

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


def decode_draco(path: Path, data: memoryview) -> dict[int | None, NDArray[Any]]:
    """Returns each attribute's rows by its id, and the indices under None."""
    draco = _decoder(path, "Draco", "DracoPy")
    try:
        mesh = draco.decode(bytes(data))
    except (draco.FileTypeException, RuntimeError, TypeError, ValueError) as error:
        raise FileError(f"{path} holds Draco data that cannot be decoded. Copy or export it again.") from error
    rows: dict[int | None, NDArray[Any]] = {each["unique_id"]: each["data"] for each in mesh.attributes}
    return rows | {None: np.reshape(mesh.faces, (-1, 1))}


def decode_meshopt(path: Path, data: memoryview, layout: Mapping[str, Any]) -> memoryview:
    """Returns the bytes of a buffer view. `layout` is the view's meshopt extension."""
    meshopt, count, stride = _decoder(path, "meshopt", "meshopt"), layout["count"], layout["byteStride"]
    if count * stride > MAX_BYTES:
        raise FileError(f"{path} unpacks to over the limit of {MAX_BYTES >> 30} GB. Decimate it first.")
    try:
        rows = meshopt.decode_gltf_buffer(bytes(data), count, stride, layout["mode"], layout.get("filter"))
    except (RuntimeError, ValueError) as error:
        raise FileError(f"{path} holds meshopt data that cannot be decoded. Copy or export it again.") from error
    return memoryview(rows.tobytes())


def _decoder(path: Path, compression: str, package: str) -> Any:
    try:
        return import_module(package)
    except ImportError as error:
        raise FileError(
            f"{path} is compressed with {compression}, which needs the {package} package. "
            f"Export it again without compression, or run: pip install {package}"
        ) from error
