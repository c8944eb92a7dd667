"""Reads which pieces of a stored mesh are left unbound, without opening the mesh."""

import io
import json
import zipfile
import zlib

from beastwright.core.mesh_asset.scenery_choices import SceneryChoices
from beastwright.core.scenery.piece import RECOGNISED


def unbound_scenery(binding: bytes) -> list[str]:
    """Return the kind of each piece that is exported as a still object. No array is unpacked."""
    try:
        facts = json.loads(zipfile.ZipFile(io.BytesIO(binding)).read("facts.json"))
        choices, kinds = SceneryChoices.from_fields(facts["hints"].get("scenery")), facts["scenery"]["kinds"]
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError):
        return []  # An earlier release bound it whole, or else the damage is reported when the mesh is opened.
    unbound = (kind for number, kind in enumerate(kinds, 1) if choices.of(number, kind in RECOGNISED) == "unbound")
    return [kind if kind in RECOGNISED else "piece" for kind in unbound]
