"""Finds the pictures of a UDIM set, which has one for each unit square of UV space."""

import re
from collections.abc import Callable, Iterator, Sequence

Tile = tuple[int, int]  # It counts along u and v, from 0.
LAST_TILE = (9, 99)

_TOKEN = re.compile(r"(?i:<udim>|%\(udim\)d|\$\{?udim\}?|\{udim\}|<uvtile>|<[uv]>)|_MAPID_|%04d|####")
_NUMBER = re.compile(r"(?<!\d)1\d{3}(?!\d)(?=[^/\\]*$)")
_PAIR = re.compile(r"([uU])\d+(_[vV])\d+(?=[^/\\]*$)")


def tile_names(name: str, tiles: Sequence[Tile], exists: Callable[[str], bool]) -> dict[Tile, str] | None:
    """Returns the file for each of the tiles, or None if `name` is a single picture.

    A set is named with a token such as `<UDIM>`, by one of its files, or without its number.
    """
    if _TOKEN.search(name):
        return {tile: _filled(name, tile) for tile in tiles}
    best, most = None, 0
    is_file = exists(name)
    for pattern in _patterns(name, is_file):
        names = {tile: _filled(pattern, tile) for tile in tiles}
        if name in names.values() or not is_file:
            others = sum(exists(other) for other in names.values() if other != name)
            if others > most:
                best, most = names, others
    return best


def _patterns(name: str, is_file: bool) -> Iterator[str]:
    for number in _NUMBER.finditer(name):
        yield f"{name[: number.start()]}<UDIM>{name[number.end() :]}"
    if _PAIR.search(name):
        yield _PAIR.sub(r"\1<U>\2<V>", name)
        yield _PAIR.sub(r"\1<u>\2<v>", name)
    if not is_file:
        stem, _, ending = name.rpartition(".")
        for token in ("<UDIM>", "u<U>_v<V>", "u<u>_v<v>"):
            yield from (f"{stem}{separator}{token}.{ending}" for separator in (".", "_", "-", ""))


def _filled(pattern: str, tile: Tile) -> str:
    """Mudbox counts from 1 and writes `<U>`. ZBrush counts from 0 and writes `<u>`."""
    u, v = tile

    def value(token: re.Match[str]) -> str:
        if token[0].lower() == "<uvtile>":
            return f"u{u + 1}_v{v + 1}"
        return str({"<u>": u, "<v>": v, "<U>": u + 1, "<V>": v + 1}.get(token[0], 1001 + u + 10 * v))

    return _TOKEN.sub(value, pattern)
