"""The writers that need a package which may not be installed."""

from beastwright.core.extras import need_extra
from beastwright.rig.exporters.options import ExportOptions


def check_packages(options: ExportOptions) -> None:
    if options.format == "usd":
        need_extra("usd")
