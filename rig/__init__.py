"""Rigging, animation, physics, import and export. `docs/python.md` describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from beastwright.rig.export_options import ExportOptions
    from beastwright.rig.exporters.export import export_creature
    from beastwright.rig.importers.embedded_creature import read_creature

__all__ = ["ExportOptions", "export_creature", "read_creature"]

_HOMES = {
    "ExportOptions": "export_options",
    "export_creature": "exporters.export",
    "read_creature": "importers.embedded_creature",
}


def __getattr__(name: str) -> Any:
    """Import on first use: the meshing libraries take half a second, and the window never needs them."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
