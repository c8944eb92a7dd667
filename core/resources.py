"""Finds the data files that ship in `assets/`."""

from pathlib import Path

from beastwright import assets


def asset_path(*parts: str) -> Path:
    return Path(assets.__file__).parent.joinpath(*parts)


def asset_names(folder: str, suffix: str) -> list[str]:
    return sorted(path.stem for path in asset_path(folder).glob(f"*{suffix}"))
