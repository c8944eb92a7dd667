"""Small glTF documents that are written by hand, and what is read from them."""

import base64
import json
from pathlib import Path

from beastwright.rig.importers.read_mesh import read_mesh


def uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def stored_arrays(arrays):
    """The buffers, views and accessors of these arrays of 32-bit floats or indices, each under its own number."""
    return {
        "buffers": [{"uri": uri(rows.tobytes()), "byteLength": rows.nbytes} for rows in arrays],
        "bufferViews": [{"buffer": i, "byteLength": rows.nbytes} for i, rows in enumerate(arrays)],
        "accessors": [
            {
                "bufferView": i,
                "componentType": 5126 if rows.dtype.kind == "f" else 5125,
                "count": len(rows),
                "type": f"VEC{rows.shape[1]}".replace("VEC1", "SCALAR"),
            }
            for i, rows in enumerate(arrays)
        ],
    }


def read(document):
    Path("in.gltf").write_text(json.dumps(document))
    return read_mesh("in.gltf")
