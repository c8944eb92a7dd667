"""The licences of the libraries in the self-contained app. The build writes the file, so a checkout has none."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from beastwright.core.resources import asset_path

PATH = asset_path("third-party-licences.txt")


def show() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(PATH))
