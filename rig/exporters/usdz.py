"""Packs a USD export with one clip and its textures as USDZ, for a phone's viewer."""

import io
import json
import struct
import zipfile
from dataclasses import replace

from beastwright.rig.exporters.export_data import ExportData, ExportFiles
from beastwright.rig.exporters.output_paths import identifier
from beastwright.rig.exporters.usd import usd_files
from beastwright.rig.importers.export_record import sealed

_ALIGNMENT, _ENTRY_HEADER, _FIELD_HEADER = 64, 30, 4  # bytes
_PADDING_FIELD = 0x1986


def usdz_files(export_data: ExportData, stem: str) -> ExportFiles:
    """The record is the archive's comment. A phone would subdivide a cage again, and has no use for guides."""
    asset, inner = replace(export_data.asset, subdivision_surface=False, fur_guides=None), identifier(stem)
    options = replace(export_data.options, for_maya=False)
    files, notes = usd_files(export_data._replace(asset=asset, options=options), inner)
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, content in {f"{inner}.usdc": files.pop(f"{inner}.usd"), **files}.items():  # The scene comes first.
            entry = zipfile.ZipInfo(name)
            padding = -(package.tell() + _ENTRY_HEADER + len(name.encode()) + _FIELD_HEADER) % _ALIGNMENT
            entry.extra, entry.create_system = struct.pack("<HH", _PADDING_FIELD, padding) + bytes(padding), 0
            archive.writestr(entry, content)
        archive.comment = json.dumps(export_data.record.to_fields()).encode()
    return ExportFiles({f"{stem}.usdz": sealed(package.getvalue())}, notes)
