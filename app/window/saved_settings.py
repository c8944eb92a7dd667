"""The window's settings, which are kept from one run to the next."""

from pathlib import Path

from PySide6.QtCore import QSettings

from beastwright.app.system import user_paths


def saved_settings() -> QSettings:
    return QSettings(str(user_paths.settings_file()), QSettings.Format.IniFormat)


def recent_pools(settings: QSettings) -> list[Path]:
    """The newest pool comes first."""
    names = settings.value("pools/recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def last_pool(settings: QSettings) -> Path:
    return next(iter(recent_pools(settings)), user_paths.default_pool())


def export_folder(settings: QSettings) -> Path:
    """File dialogs start in the folder of the last export, unless they remember one of their own."""
    return Path(str(settings.value("export/folder", str(Path.home()))))
