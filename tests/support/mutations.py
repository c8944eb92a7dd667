"""Damages files at random, in ways that get past their containers: as bytes, text, JSON, arrays or database cells."""

import io
import json
import re
import sqlite3
import struct
import zipfile
import zlib
from contextlib import closing, suppress
from copy import deepcopy

import numpy as np

NUMBERS = (0, -1, 1, 2, 3, 7, 0.5, -0.5, 255, 65536, 10**7, 2**31, 2**63, 10**400, 1e-320, 1e30, 1e308, -1e308)
VALUES = (*NUMBERS, float("nan"), float("inf"), None, True, "", " ", "a", "1", "竜\n", "\ud800", "\0", "a" * 5000)
CONTAINERS = ([], {}, [[]], [None], [0], [0, 0], [1, 0, 0], [0] * 4, [0] * 16, ["a"], {"a": 1}, {"": {}})
WORDS = (
    *(str(each) for each in NUMBERS),
    "9" * 5000,
    "nan",
    "inf",
    "",
    "/",
    "//",
    "-",
    "²",
    "٣",
    "1,5",
    "\0",
    "#",
    "=",
)
_INTEGERS = (0, 1, 2, 3, 0x7F, 0x80, 0xFF, 0xFFFF, 10**7, 0x7FFFFFFF, 0x7FC00000, 0x7F7FFFFF, 0x80000000, 0xFFFFFFFF)


def any_of(items, rng):
    return items[rng.integers(len(items))]


def _place(count, rng):
    """Headers come first, so places near the start are the likeliest."""
    return int(count * rng.random() ** any_of((1, 1, 4), rng))


def in_bytes(raw, rng):
    at, span = _place(len(raw), rng), any_of((1, 1, 4, 12, 200), rng)
    word = struct.pack("<I", any_of(_INTEGERS, rng))
    ways = (
        raw[:at],
        raw[:at] + raw[at + span :],
        raw[:at] + rng.bytes(span) + raw[at:],
        raw[:at] + rng.bytes(span) + raw[at + span :],
        raw[: at + span] + raw[at:],
        raw[:at] + word + raw[at + 4 :],
        raw[: at & ~3] + word + raw[(at & ~3) + 4 :],
    )
    return any_of(ways, rng)


def in_text(raw, rng):
    """Replaces, repeats, swaps or drops a word or a line."""
    pieces = re.split(any_of((rb"(\n)", rb"(\s+)", rb"([\s/,=()\[\]]+)"), rng), raw)
    at, other = (2 * _place(len(pieces) // 2 + 1, rng) for _ in range(2))
    repeated = b" ".join([pieces[at]] * any_of((2, 300), rng))
    pieces[at] = any_of((any_of(WORDS, rng).encode(), any_of(WORDS, rng).encode(), pieces[other], repeated, b""), rng)
    return b"".join(pieces)


def in_value(document, rng):
    """Changes one node of a JSON value. The node is found by a random walk, so that long lists are not favoured."""
    holder, key = (top := [deepcopy(document)]), 0
    while isinstance(node := holder[key], dict | list) and node and (holder is top or rng.random() < 0.85):
        holder, key = node, any_of(list(node) if isinstance(node, dict) else range(len(node)), rng)
    way = rng.random()
    if way < 0.15 and holder is not top:
        del holder[key]
    elif way < 0.2 and isinstance(holder, dict):
        holder[in_text(key.replace(".", " ").encode(errors="replace"), rng).decode().replace(" ", ".")] = node
    elif way < 0.25 and isinstance(holder, list):
        holder.insert(key, node)
    elif way < 0.5 and isinstance(node, int | float):
        holder[key] = any_of((node + 1, node - 1, 2 * node, -node, *NUMBERS), rng)
    elif way < 0.5 and isinstance(node, str):
        holder[key] = in_bytes(node.encode(errors="replace"), rng).decode(errors="replace")
    else:
        holder[key] = any_of(any_of((VALUES, CONTAINERS), rng), rng)
    return top[0]


def in_json(raw, rng):
    with suppress(ValueError):
        if rng.random() < 0.95:
            return json.dumps(in_value(json.loads(raw), rng)).encode()
    return in_bytes(raw, rng)


def in_glb(raw, rng):
    """The lengths in the header usually stay right."""
    if rng.random() < 0.1 or len(raw) < 20:
        return in_bytes(raw, rng)
    end = 20 + struct.unpack_from("<I", raw, 12)[0]
    text, rest = raw[20:end], raw[end:]
    if rng.random() < 0.85:
        text = in_json(text, rng)
        text += b" " * (-len(text) % 4)
    else:
        rest = rest[:8] + in_bytes(rest[8:], rng)[: len(rest) - 8].ljust(len(rest) - 8, b"\0")
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON") + text + rest


def in_archive(raw, rng):
    """Changes or drops one member of a ZIP archive, whose checksums usually stay right."""
    with suppress(zipfile.BadZipFile, zlib.error, ValueError, EOFError, NotImplementedError, RuntimeError):
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        if members and rng.random() < 0.9:
            name = any_of([*members, *[each for each in members if each.endswith(".json")] * len(members)], rng)
            damage = {"json": in_json, ".npy": _in_array}.get(name[-4:], in_bytes)
            members[name] = damage(members[name], rng) if rng.random() < 0.95 else None
            with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
                for name, content in members.items():
                    if content is not None:
                        archive.writestr(zipfile.ZipInfo(name), content)
            return packed.getvalue()
    return in_bytes(raw, rng)


def _in_array(raw, rng):
    if rng.random() < 0.2:
        return in_bytes(raw, rng)
    array = np.load(io.BytesIO(raw))
    with np.errstate(all="ignore"):
        odd = array.astype(any_of((array.dtype, float, int), rng))
        odd.flat[: min(odd.size, 1)] = np.array(any_of((-1, 0, 10**7, np.nan, np.inf, 1e30), rng)).astype(odd.dtype)
    flat = array.ravel()
    ways = odd, odd, np.atleast_1d(array)[1:], flat, flat[:0], array.T, array[None], array.astype(str), np.array(1)
    np.save(file := io.BytesIO(), any_of(ways, rng))
    return file.getvalue()


def in_database(raw, rng):
    """Changes one cell, or the JSON in it, or drops a row."""
    with suppress(sqlite3.Error, OverflowError, UnicodeError, zlib.error), closing(sqlite3.connect("")) as database:
        database.deserialize(raw)
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        rows = database.execute(f"SELECT * FROM {(table := any_of([*tables, 'creatures', 'settings'], rng))}")
        columns, rows = [each[0] for each in rows.description], rows.fetchall()
        if rows and rng.random() < 0.9:
            row, at = any_of(rows, rng), rng.integers(len(columns))
            chosen = " AND ".join(f"{column} IS ?" for column in columns)
            if rng.random() < 0.1:
                database.execute(f"DELETE FROM {table} WHERE {chosen}", row)
            else:
                database.execute(f"UPDATE {table} SET {columns[at]} = ? WHERE {chosen}", [_in_cell(row[at], rng), *row])
            database.commit()
            return database.serialize()
    return in_bytes(raw, rng)


def _in_cell(cell, rng):
    if isinstance(cell, bytes) and cell.startswith(b"x"):
        return zlib.compress(in_json(zlib.decompress(cell), rng))
    if isinstance(cell, bytes):
        return in_archive(cell, rng)
    if isinstance(cell, str) and cell.startswith(("{", "[")):
        return in_json(cell.encode(), rng).decode()
    return any_of((0, -1, 2, 99, 2**62, 0.5, "", "a", b"a"), rng)
