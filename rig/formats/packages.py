"""The writers that need a package which may not be installed."""

from importlib.util import find_spec

from beastwright.core.errors import BeastwrightError
from beastwright.core.extras import need_extra
from beastwright.rig.formats.options import ExportOptions


def check_packages(options: ExportOptions) -> None:
    if options.format == "usd":
        need_extra("usd")
    if options.texture and find_spec("xatlas") is None:  # it has no wheels past Python 3.13, so is no dependency there
        raise BeastwrightError("Baking a texture needs the xatlas package. Run: pip install xatlas")
