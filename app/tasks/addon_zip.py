"""Packs the Blender add-on as a zip, which installs as a legacy add-on or as an extension."""

import io
import zipfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from beastwright.app import blender_addon
from beastwright.core.errors import FileError
from beastwright.core.files import explained, write_atomically

MODULE = "beastwright_blender"
"""This is the name of the add-on's package in the zip."""
HOW_TO_INSTALL = "In Blender, install the zip from Edit > Preferences > Add-ons, and tick Beastwright."
_FILE_MODE, _UNIX = 0o100644 << 16, 3
_MANIFEST = """schema_version = "1.0.0"
id = "{module}"
version = "{version}"
name = "{name}"
tagline = "Import creatures with a control rig, and send sculpts back"
maintainer = "{author}"
type = "add-on"
tags = ["Import-Export", "Rigging"]
blender_version_min = "4.2.0"
license = ["SPDX:NOASSERTION"]

[permissions]
files = "Read creatures, and write sculpts to Beastwright's inbox"
"""


def save_addon(path: Path) -> None:
    """It replaces an earlier copy of the add-on, and no other file."""
    with explained(path, "write"):
        if path.is_file() and path.stat().st_size and not _is_addon(path):
            raise FileError(f"{path} is not Beastwright's add-on, and has been left as it is. Choose another name.")
    write_atomically(path, addon_zip())


def addon_zip() -> bytes:
    """The bytes depend only on the add-on's source."""
    folder = Path(blender_addon.__file__).parent
    files = {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.py")}
    facts = blender_addon.bl_info | {"module": MODULE, "version": version("beastwright")}
    files["blender_manifest.toml"] = _MANIFEST.format_map(facts)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{MODULE}/{name}")
            entry.external_attr, entry.create_system = _FILE_MODE, _UNIX
            archive.writestr(entry, text)
    return packed.getvalue()


def _is_addon(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return {name.partition("/")[0] for name in archive.namelist()} == {MODULE}
    return False
