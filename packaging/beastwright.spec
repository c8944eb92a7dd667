"""PyInstaller's recipe for the self-contained app. `scripts/build_app.py` runs it."""

import shutil
import sys
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

from PyInstaller.utils.hooks import collect_dynamic_libs

sys.path.insert(0, SPECPATH)

from contents import EXCLUDED_MODULES, data_files, hidden_imports, trimmed
from icons import write_icon
from licences import licences_text
from shrinking import shrink

from beastwright.app.system import notices
from beastwright.core.resources import asset_path

IDENTIFIER, VERSION = "org.beastwright.Beastwright", version("beastwright")
work, folder = Path(workpath), Path(DISTPATH, "Beastwright")

analysis = Analysis(
    [str(Path(SPECPATH, "entry.py"))],
    binaries=collect_dynamic_libs("mujoco", search_patterns=["mujoco.dll"])
    + collect_dynamic_libs("pxr", search_patterns=["*.dll"]),
    datas=data_files(),
    hiddenimports=hidden_imports(),
    excludes=EXCLUDED_MODULES,
    runtime_hooks=[str(Path(SPECPATH, "stand_ins.py"))],
)
binaries, data = trimmed(analysis.binaries, analysis.datas)
licences = work / notices.PATH.name
licences.write_text(licences_text([*analysis.pure, *analysis.scripts, *binaries, *data]), "utf-8")
data.append((f"beastwright/assets/{licences.name}", str(licences), "DATA"))
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, **options)


def collect(*programs):
    collected = COLLECT(*programs, binaries, data, name=folder.name)
    shutil.copy(licences, folder)
    return collected


def windows_version():
    """Explorer and the Task Manager take the program's name from this."""
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")), 0)
    strings = {"FileDescription": "Beastwright", "ProductName": "Beastwright", "ProductVersion": VERSION}
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in strings.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 1200])])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language])


def macos_document_types():
    types, declarations = [], []
    for mime in ElementTree.parse(asset_path("beastwright-mime.xml")).getroot():
        title, ending = mime.findtext("{*}comment"), mime.find("{*}glob").get("pattern").removeprefix("*.")
        identifier = f"org.beastwright.{ending}"
        types.append(
            {
                "CFBundleTypeName": title,
                "CFBundleTypeRole": "Editor",
                "LSHandlerRank": "Owner",
                "LSItemContentTypes": [identifier],
            }
        )
        declarations.append(
            {
                "UTTypeIdentifier": identifier,
                "UTTypeDescription": title,
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": [ending], "public.mime-type": mime.get("type")},
            }
        )
    return {"CFBundleDocumentTypes": types, "UTExportedTypeDeclarations": declarations}


if sys.platform == "win32":
    shared = {"icon": str(write_icon(work / "beastwright.ico")), "version": windows_version()}
    collect(program("beastwright", **shared), program("beastwright-window", console=False, **shared))
elif sys.platform == "darwin":
    BUNDLE(
        collect(program("beastwright", console=False)),
        name="Beastwright.app",
        icon=str(write_icon(work / "beastwright.icns")),
        bundle_identifier=IDENTIFIER,
        version=VERSION,
        info_plist={
            "CFBundleVersion": VERSION,
            "LSMinimumSystemVersion": "14.0",
            "NSHighResolutionCapable": True,
            "NSLocalNetworkUsageDescription": "Others on your network can rate creatures in their browsers.",
            **macos_document_types(),
        },
    )
else:
    collect(program("beastwright"))
    shrink(folder / "_internal", [path for path, _, _ in binaries])
