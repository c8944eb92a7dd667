"""Makes 64-bit Linux libraries smaller, by dropping bytes that the dynamic loader never reads. No address changes."""

import struct
from collections.abc import Callable
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def _record(**fields: int) -> np.dtype[np.void]:
    return np.dtype([(name, f"<u{size}") for name, size in fields.items()])


_SEGMENT = _record(type=4, flags=4, offset=8, address=8, physical=8, file_size=8, memory_size=8, align=8)
_SECTION = _record(name=4, type=4, flags=8, address=8, offset=8, size=8, link=4, info=4, align=8, entry_size=8)
_SYMBOL = _record(name=4, info=1, visibility=1, section=2, value=8, size=8)
_DYNAMIC = _record(tag=8, value=8)
_VERSION_NEEDED = _record(version=2, count=2, name=4, first=4, next=4)
_VERSION = _record(hash=4, flags=2, index=2, name=4, next=4)
_PT_LOAD, _PT_PHDR = 1, 6
_SHT_DYNAMIC, _SHT_NOBITS, _SHT_DYNSYM, _SHT_VERDEF, _SHT_VERNEED = 6, 8, 11, 0x6FFFFFFD, 0x6FFFFFFE
_SHF_ALLOC, _STT_FUNC, _STV_HIDDEN, _DT_STRSZ = 2, 2, 2, 10
_DT_STRINGS = (1, 14, 15, 29)  # NEEDED, SONAME, RPATH and RUNPATH
_HEADER_SIZE, _PAGE = 64, 4096
_LEAST_GAP = 4 * _PAGE


class SharedLibrary:
    def __init__(self, path: Path) -> None:
        self._data = bytearray(path.read_bytes())
        segments, sections, _, _, _, segment_count, _, section_count = struct.unpack_from("<QQI5H", self._data, 32)
        self._segments = np.frombuffer(self._data, _SEGMENT, segment_count, segments)
        self._sections = np.frombuffer(self._data, _SECTION, section_count, sections)
        (symbols,) = self._sections[self._sections["type"] == _SHT_DYNSYM]
        self._strings = self._sections[symbols["link"]]
        self._symbols = self._table(_SHT_DYNSYM, _SYMBOL)

    def names(self) -> list[bytes]:
        """Returns the name of each symbol that the library defines or imports."""
        return [self._string(offset) for offset in self._symbols["name"].tolist()]

    def imported_names(self) -> set[bytes]:
        return set(compress(self.names(), self._symbols["section"] == 0))

    def hide(self, is_private: Callable[[bytes, bool], bool]) -> None:
        """Drops the names of the symbols that are defined here, and that no other library needs.

        `is_private` is given a name, and whether it is a function's. The library's own uses of a hidden symbol bind
        to its own definition, as if it had been compiled with hidden visibility.
        """
        if (self._sections["type"] == _SHT_VERDEF).any():
            raise ValueError("A library that gives versions to its symbols must keep their names.")
        table = bytearray(1)

        def kept(offset: int) -> int:
            start = len(table)
            table.extend(self._string(offset) + b"\0")
            return start

        symbols = self._symbols
        functions = (symbols["info"] & 0xF == _STT_FUNC).tolist()
        hidden = np.array(list(map(is_private, self.names(), functions))) & (symbols["section"] != 0)
        symbols["visibility"][hidden], symbols["name"][hidden] = _STV_HIDDEN, 0
        named = symbols["name"] != 0
        symbols["name"][named] = [kept(offset) for offset in symbols["name"][named].tolist()]
        for version in self._needed_versions():
            version["name"] = kept(int(version["name"]))
        dynamic = self._table(_SHT_DYNAMIC, _DYNAMIC)
        texts = np.isin(dynamic["tag"], _DT_STRINGS)
        dynamic["value"][texts] = [kept(offset) for offset in dynamic["value"][texts].tolist()]
        if len(table) > self._strings["size"]:  # The linker lets one name be the end of another.
            raise ValueError("This library has too few symbols to hide.")
        self._strings["size"] = dynamic["value"][dynamic["tag"] == _DT_STRSZ] = len(table)
        start = int(self._strings["offset"])
        self._data[start : start + len(table)] = table

    def compacted(self) -> bytes:
        """Returns the library without its section table, and without the gaps between the sections that are loaded.

        A wheel's libraries have large gaps, where patchelf has moved tables. A segment is split at each.
        """
        out = bytearray(_PAGE)  # The first page holds the headers, and is not mapped.
        loads = np.concatenate([self._pieces(each) for each in self._segments[self._segments["type"] == _PT_LOAD]])
        for piece in loads:
            start = int(piece["offset"])
            out += bytes((start - len(out)) % _PAGE)
            piece["offset"] = len(out)
            out += self._data[start : start + int(piece["file_size"])]
        others = self._segments[~np.isin(self._segments["type"], (_PT_LOAD, _PT_PHDR))]
        for other in others:
            holder = loads[max(0, np.searchsorted(loads["address"], other["address"], "right") - 1)]
            other["offset"] = holder["offset"] + max(0, int(other["address"]) - int(holder["address"]))
        headers = self._data[:_HEADER_SIZE] + loads.tobytes() + others.tobytes()
        struct.pack_into("<QQ", headers, 32, _HEADER_SIZE, 0)
        struct.pack_into("<4H", headers, 56, len(loads) + len(others), _SECTION.itemsize, 0, 0)
        out[: len(headers)] = headers
        return bytes(out)

    def _pieces(self, segment: np.void) -> NDArray[np.void]:
        first, last = int(segment["address"]), int(segment["address"] + segment["file_size"])
        zeroed = int(segment["memory_size"] - segment["file_size"])
        loaded = self._sections[(self._sections["flags"] & _SHF_ALLOC != 0) & (self._sections["type"] != _SHT_NOBITS)]
        others = self._segments[self._segments["type"] != _PT_LOAD]
        used = [*loaded[["address", "size"]].tolist(), *others[["address", "file_size"]].tolist()]
        used = [(start, size) for start, size in used if size and first <= start < last]
        spans: list[list[int]] = []
        for start, size in sorted([*used, (last, 0)] if zeroed else used):
            if not spans or start - spans[-1][1] >= _LEAST_GAP:
                spans.append([start, start])
            spans[-1][1] = min(last, max(spans[-1][1], start + size))
        pieces = np.full(len(spans), segment)
        for piece, (start, end) in zip(pieces, spans, strict=True):
            piece["offset"] += start - first
            piece["address"] = piece["physical"] = start
            piece["file_size"], piece["memory_size"] = end - start, end - start + (zeroed if end == last else 0)
            piece["align"] = _PAGE
        return pieces

    def _table(self, kind: int, record: np.dtype[np.void]) -> NDArray[np.void]:
        (section,) = self._sections[self._sections["type"] == kind]
        return np.frombuffer(self._data, record, int(section["size"]) // record.itemsize, int(section["offset"]))

    def _string(self, offset: int) -> bytes:
        start = int(self._strings["offset"]) + offset
        return bytes(self._data[start : self._data.index(0, start)])

    def _needed_versions(self) -> list[np.void]:
        """Returns the records of the libraries whose symbols have versions, and of those versions."""
        records = []
        for section in self._sections[self._sections["type"] == _SHT_VERNEED]:
            at = int(section["offset"])
            for _ in range(section["info"]):
                records.append(library := np.frombuffer(self._data, _VERSION_NEEDED, 1, at)[0])
                version_at = at + int(library["first"])
                for _ in range(library["count"]):
                    records.append(np.frombuffer(self._data, _VERSION, 1, version_at)[0])
                    version_at += int(records[-1]["next"])
                at += int(library["next"])
        return records
