"""The `.stage` file."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, FileError, quoted
from beastwright.core.files import MAX_JSON_BYTES, dump_json, read_json, versioned, write_atomically
from beastwright.core.resources import asset_path
from beastwright.core.stage import stage as limits
from beastwright.core.stage.stage import LIMITS, Herd, Light, Prop, Road, Stage, Terrain, View

VERSION = 1
EXAMPLE = asset_path("stages", "herd.stage")
R = TypeVar("R", Terrain, Road, Prop, Herd, Light, View)
_CHOICES: dict[str, Sequence[object]] = {
    "climate": limits.CLIMATES,
    "kind": limits.KINDS,
    "action": limits.ACTIONS,
    "built": limits.ERAS,
    "era": limits.ERAS,
}
_ANYWHERE, _ANY_SEED = (-100_000, 100_000), (0, 2**32 - 1)
_SHORT_BLOCK = re.compile(rb"([\[{])\n((?: +[^ \]}\n].*(?<![\[{])\n){1,10}) *([\]}])")


def load_stage(path: Path) -> Stage:
    fields = versioned(read_json(path), "stage", VERSION, str(path))
    try:
        return _stage(fields)
    except BeastwrightError as error:
        raise FileError(f"{path}: {error}") from error


def save_stage(stage: Stage, path: Path, origin: Mapping[str, object] | None = None) -> None:
    """Only a working copy has an `origin`, which says what file it is a copy of."""
    cast = stage.cast

    def fields(record: Terrain | Road | Prop | Herd | Light | View) -> dict[str, Any]:
        values = record._asdict()
        if creature := values.pop("creature", None):
            values["creature"] = cast.index(creature)
        return values

    document = {
        "format": "beastwright.stage",
        "version": VERSION,
        "era": stage.era,
        "seconds": stage.seconds,
        **{name: fields(getattr(stage, name)) for name in ("terrain", "light", "view")},
        **{name: list(map(fields, getattr(stage, name))) for name in ("roads", "herds", "props")},
        "creatures": [creature.to_document() for creature in cast],
    }
    if origin:
        document["origin"] = origin
    text = _SHORT_BLOCK.sub(_on_one_line, dump_json(document))
    if len(text) > MAX_JSON_BYTES:
        raise FileError(f"{path} would be over the limit of {MAX_JSON_BYTES >> 20} MB. Use fewer kinds of creature.")
    write_atomically(path, text)


def _on_one_line(block: re.Match[bytes]) -> bytes:
    return block[1] + b" ".join(line.strip(b" ") for line in block[2].splitlines()) + block[3]


def _stage(fields: dict[str, Any]) -> Stage:
    def listed(name: str, most: int) -> list[Any]:
        items = fields.get(name) or []
        if not isinstance(items, list) or len(items) > most:
            raise FileError(f'"{name}" must be a list, with a limit of {most:,} items.')
        return items

    def records(kind: type[R], name: str, most: int) -> tuple[R, ...]:
        return tuple(_record(kind, item, f"{name}[{index}]", cast) for index, item in enumerate(listed(name, most)))

    documents, usual = listed("creatures", limits.MOST_CREATURES), Stage()
    cast = [Creature.from_document(each, f"creatures[{index}]") for index, each in enumerate(documents)]
    props = records(Prop, "props", limits.MOST_PROPS)
    for index, prop in enumerate(props):
        if (prop.kind == "creature") != (prop.creature is not None):
            raise FileError(f'props[{index}] needs a "creature" if its kind is creature, and none otherwise.')
    return Stage(
        _record(Terrain, fields.get("terrain", {}), "terrain", cast),
        records(Road, "roads", limits.MOST_ROADS),
        props,
        records(Herd, "herds", limits.MOST_CREATURES),
        _value("stage.era", fields.get("era", usual.era), "era", cast),
        _record(Light, fields.get("light", {}), "light", cast),
        _record(View, fields.get("view", {}), "view", cast),
        _value("stage.seconds", fields.get("seconds", usual.seconds), "seconds", cast),
    )


def _record(kind: type[R], fields: Any, where: str, cast: Sequence[Creature]) -> R:
    if not isinstance(fields, dict):
        raise FileError(f"{where} must be an object, not {quoted(fields)}.")
    for name in fields.keys() - kind._fields:
        known = get_close_matches(name[:50], kind._fields, 1) or kind._fields
        raise FileError(f"{where} has no {quoted(name)}. Use {', '.join(known)}.")
    for name in kind._fields:
        if name not in fields and name not in kind._field_defaults:
            raise FileError(f'{where} needs "{name}".')
    make: Callable[..., R] = kind
    return make(**{k: _value(f"{kind.__name__.lower()}.{k}", v, f"{where}.{k}", cast) for k, v in fields.items()})


def _value(key: str, value: Any, where: str, cast: Sequence[Creature]) -> Any:
    name = key.partition(".")[2]
    if choices := _CHOICES.get(name):
        if value not in choices:
            raise FileError(f"{where} is {quoted(value)}. Use one of {', '.join(map(str, choices))}.")
        return choices[choices.index(value)]
    if name == "colour":
        if not isinstance(value, str) or not re.fullmatch("#[0-9a-fA-F]{6}", value):
            raise FileError(f'{where} is {quoted(value)}. Use a colour such as "#a58a64".')
        return value
    if name == "points":
        if not isinstance(value, list) or not value or any(not isinstance(p, list) or len(p) != 2 for p in value):
            raise FileError(f"{where} must be a list of [x, z].")
        if len(value) > limits.MOST_POINTS:
            raise FileError(f"{where} is over the limit of {limits.MOST_POINTS} points. Use fewer.")
        return tuple((_number(x, where, *_ANYWHERE), _number(z, where, *_ANYWHERE)) for x, z in value)
    if name == "creature":
        if value not in range(len(cast)):
            raise FileError(f'{where} is {quoted(value)}. Use a place among the {len(cast)} "creatures", from 0.')
        return cast[int(value)]
    number = _number(value, where, *LIMITS.get(key, _ANY_SEED if name == "seed" else _ANYWHERE))
    return round(number) if name in ("seed", "count") else number


def _number(value: Any, where: str, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise FileError(
            f"{where} is {quoted(value)}, which is beyond its limit. Use a number from {low:,} to {high:,}."
        )
    return float(value)
