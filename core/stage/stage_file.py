"""Reads and writes the `.stage` file."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from msgspec import Meta

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, FileError, quoted
from beastwright.core.files import MAX_JSON_BYTES, dump_json, read_json, versioned, write_atomically
from beastwright.core.resources import asset_path
from beastwright.core.stage import stage as limits
from beastwright.core.stage.stage import LIMITS, Herd, Light, Prop, Road, Stage, Terrain, View
from beastwright.core.validation import OBJECT, Rule, number

VERSION = 1
EXAMPLE = asset_path("stages", "herd.stage")
R = TypeVar("R", Terrain, Road, Prop, Herd, Light, View)
_Coordinate = Annotated[float, Meta(ge=-100_000, le=100_000)]
_ANYWHERE, _SEED = number(-100_000, 100_000), number(0, 2**32 - 1)
_COLOUR = Rule[str](Annotated[str, Meta(pattern=r"\A#[0-9a-fA-F]{6}\Z")], 'a colour such as "#a58a64"')
_POINTS = Rule[Any](
    Annotated[tuple[tuple[_Coordinate, _Coordinate], ...], Meta(min_length=1, max_length=limits.MOST_POINTS)],
    f"a list of [x, z] within 100,000 of the origin, with a limit of {limits.MOST_POINTS} points",
)
_LIMITED = {key: number(*span) for key, span in LIMITS.items()}
_KEYS: dict[type, dict[str, Any]] = {
    Terrain: {"size": _LIMITED["terrain.size"], "height": _LIMITED["terrain.height"], "seed": _SEED,
              "climate": limits.CLIMATES},
    Road: {"points": _POINTS, "width": _LIMITED["road.width"], "depth": _LIMITED["road.depth"], "colour": _COLOUR},
    Prop: {"kind": limits.KINDS, "x": _ANYWHERE, "z": _ANYWHERE, "size": _LIMITED["prop.size"], "turn": _ANYWHERE,
           "seed": _SEED, "built": limits.ERAS, "creature": Creature},
    Herd: {"creature": Creature, "x": _ANYWHERE, "z": _ANYWHERE, "size": _LIMITED["herd.size"], "turn": _ANYWHERE,
           "count": _LIMITED["herd.count"], "action": limits.ACTIONS, "variety": _LIMITED["herd.variety"],
           "pace": _LIMITED["herd.pace"], "seed": _SEED},
    Light: {"turn": _ANYWHERE, "height": _LIMITED["light.height"], "haze": _LIMITED["light.haze"]},
    View: {"yaw": _ANYWHERE, "pitch": _LIMITED["view.pitch"], "distance": _LIMITED["view.distance"], "x": _ANYWHERE,
           "y": _ANYWHERE, "z": _ANYWHERE, "lens": _LIMITED["view.lens"]},
}  # fmt: skip
"""These are the stored keys in the order of each record's fields. Each has a rule, its choices or `Creature`."""
_SHORT_BLOCK = re.compile(rb"([\[{])\n((?: +[^ \]}\n].*(?<![\[{])\n){1,10}) *([\]}])")


def load_stage(path: Path) -> Stage:
    fields = versioned(read_json(path), "stage", VERSION, str(path))
    try:
        return _stage(fields)
    except BeastwrightError as error:
        raise FileError(f"{path}: {error}") from error


def save_stage(stage: Stage, path: Path, origin: Mapping[str, object] | None = None) -> None:
    """Only an autosaved copy has an `origin`, which says what file it is a copy of."""
    cast = stage.cast

    def fields(record: Terrain | Road | Prop | Herd | Light | View) -> dict[str, Any]:
        values: dict[str, Any] = dict(zip(_KEYS[type(record)], record, strict=True))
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
        _value(limits.ERAS, fields.get("era", usual.era), "era", cast),
        _record(Light, fields.get("light", {}), "light", cast),
        _record(View, fields.get("view", {}), "view", cast),
        _LIMITED["stage.seconds"].read(fields.get("seconds", usual.seconds), "seconds"),
    )


def _record(kind: type[R], fields: Any, where: str, cast: Sequence[Creature]) -> R:
    fields, keys = OBJECT.read(fields, where), _KEYS[kind]
    for key in fields.keys() - keys:
        raise FileError(f"{where} has no {quoted(key)}. Use {', '.join(get_close_matches(key[:50], keys, 1) or keys)}.")
    values = {}
    for attribute, (key, rule) in zip(kind._fields, keys.items(), strict=True):
        if key in fields:
            value = _value(rule, fields[key], f"{where}.{key}", cast)
            values[attribute] = round(value) if key in ("seed", "count") else value
        elif attribute not in kind._field_defaults:
            raise FileError(f'{where} needs "{key}".')
    return kind(**values)


def _value(rule: Any, value: Any, where: str, cast: Sequence[Creature]) -> Any:
    if isinstance(rule, Rule):
        return rule.read(value, where)
    if rule is Creature:
        if value not in range(len(cast)):
            raise FileError(f'{where} is {quoted(value)}. Use a place among the {len(cast)} "creatures", from 0.')
        return cast[int(value)]
    if value not in rule:
        raise FileError(f"{where} is {quoted(value)}. Use one of {', '.join(map(str, rule))}.")
    return rule[rule.index(value)]
