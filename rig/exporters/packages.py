"""The writers that need a package which may not be installed."""

from beastwright.rig.exporters.options import ExportOptions


def check_packages(options: ExportOptions) -> None:
    options.check_installed()
