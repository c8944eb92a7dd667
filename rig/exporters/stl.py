"""Writes binary STL, which holds only triangles."""

import numpy as np

from beastwright.core.triangles import safe_normals
from beastwright.core.vectors import cross
from beastwright.rig.exporters.export_data import ExportData, ExportFiles
from beastwright.rig.exporters.material_losses import stl_losses
from beastwright.rig.importers.export_record import sealed
from beastwright.rig.importers.stl_format import TRIANGLE, header_of


def stl_files(export_data: ExportData, stem: str) -> ExportFiles:
    """STL has no objects, so unbound scenery follows the creature's triangles."""
    asset, record = export_data.asset, export_data.record
    corners = np.concatenate([each.positions[each.faces] for each in (asset, *export_data.scenery)])
    edges = (corners[:, 1:] - corners[:, :1]) / asset.size
    triangles = np.zeros(len(corners), TRIANGLE)
    triangles["corners"], triangles["normal"] = corners, safe_normals(cross(edges[:, 0], edges[:, 1]))
    content = header_of(record) + len(triangles).to_bytes(4, "little") + triangles.tobytes()
    return ExportFiles({f"{stem}.stl": sealed(content)}, stl_losses(asset))
