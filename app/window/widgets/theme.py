"""The dark theme."""

from functools import cache

from PySide6.QtGui import QColor, QIcon, QPainter, QPalette
from PySide6.QtWidgets import QApplication

from beastwright.core.resources import asset_path

COLOURS = {
    "window": "#1c1e23",
    "panel": "#24272d",
    "raised": "#32363e",
    "hover": "#40454f",
    "field": "#181a1e",
    "text": "#dfe2e7",
    "quiet": "#9aa1ad",
    "faint": "#626874",
    "accent": "#f5a93c",
    "focus": "#6cb4ff",
}
_ROLES = {
    "window": ("Window", "HighlightedText"),
    "panel": ("AlternateBase", "ToolTipBase"),
    "raised": ("Button", "Mid"),
    "field": ("Base",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "quiet": ("PlaceholderText",),
    "accent": ("Accent", "Highlight", "Link"),
}


def apply_theme(application: QApplication) -> None:
    QIcon.setThemeSearchPaths([":/icons"])  # Qt's dialogs would spend 15 ms an icon looking through the desktop's.
    application.setStyle("Fusion")
    palette = QPalette(QColor(COLOURS["raised"]), QColor(COLOURS["window"]))
    for colour, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], QColor(COLOURS[colour]))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(COLOURS["faint"]))
    application.setPalette(palette)
    sheet = asset_path("theme.qss").read_text(encoding="utf-8")
    for name, value in {**COLOURS, "icons": asset_path("icons").as_posix()}.items():
        sheet = sheet.replace(f"@{name}", value)
    application.setStyleSheet(sheet)
    application.setWindowIcon(QIcon(str(asset_path("icons", "beastwright.svg"))))


@cache
def icon(name: str) -> QIcon:
    dimmed = QIcon(str(asset_path("icons", f"{name}.svg"))).pixmap(64)
    picture = QIcon(dimmed.copy())
    with QPainter(dimmed) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(dimmed.rect(), QColor(COLOURS["faint"]).darker(120))
    picture.addPixmap(dimmed, QIcon.Mode.Disabled)
    return picture
