"""Writes a layered Photoshop file, 8-bit RGB, with only one channel of one layer in memory at a time."""

import struct
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.viewer.images.tiled_image import TiledImage

NORMAL, MULTIPLY = b"norm", b"mul "
_CHANNEL_IDS = 0, 1, 2, -1
_RAW, _PACKBITS = b"\0\0", b"\0\1"
_CLOSED_GROUP, _END_OF_GROUP = 2, 3
_HIDDEN, _NO_PIXELS = 0x02, 0x18
_RUN, _ROWS_AT_ONCE = 127, 256


class PsdLayer(NamedTuple):
    name: str
    content: "TiledImage | Sequence[PsdLayer]"
    """It is the layer's pixels, or a group's layers from the top down."""
    visible: bool = True
    blend: bytes = NORMAL


class _PsdRecord(NamedTuple):
    layer: PsdLayer
    image: TiledImage | None
    section: int = 0


def write_psd(file: BinaryIO, layers: Sequence[PsdLayer], merged: TiledImage, transparent: bool) -> Iterator[float]:
    """Yields the fraction that is written. `layers` run from the top down.

    The colours of a transparent `merged` picture must have been blended with white, as Photoshop's are.
    """
    records, (width, height), channels = list(_records(layers)), merged.size, 4 if transparent else 3
    file.write(struct.pack(">4sH6xHIIHHII", b"8BPS", 1, channels, height, width, 8, 3, 0, 0))
    start, lengths = file.tell(), [[0] * len(_CHANNEL_IDS) for _ in records]
    file.write(_index(records, lengths, transparent))  # It is written again once the lengths are known.
    for number, record in enumerate(records):
        for channel in range(len(_CHANNEL_IDS)):
            before = file.tell()
            if record.image and (box := record.image.box):
                file.writelines([_PACKBITS, *_packed(record.image.channel(channel, box))])
            else:
                file.write(_RAW)
            lengths[number][channel] = file.tell() - before
        yield 0.9 * (number + 1) / len(records)
    file.write(bytes(-(file.tell() - start) % 4) + bytes(4) + _PACKBITS)  # There is no global mask.
    table = file.tell()
    file.seek(start)
    file.write(_index(records, lengths, transparent))
    end = table + 2 * height * channels  # The rows' lengths of every channel come before any pixels.
    for channel in range(channels):
        counts, *rows = _packed(merged.channel(channel, (0, 0, width, height)))
        file.seek(table + 2 * height * channel)
        file.write(counts)
        file.seek(end)
        file.writelines(rows)
        end = file.tell()
    yield 1.0


def _records(layers: Sequence[PsdLayer]) -> Iterator[_PsdRecord]:
    """The file lists layers from the bottom up, with a record below and above each group's."""
    for layer in reversed(layers):
        if isinstance(layer.content, TiledImage):
            yield _PsdRecord(layer, layer.content)
        else:
            yield _PsdRecord(PsdLayer("</Layer group>", ()), None, _END_OF_GROUP)
            yield from _records(layer.content)
            yield _PsdRecord(layer, None, _CLOSED_GROUP)


def _index(records: Sequence[_PsdRecord], lengths: Sequence[Sequence[int]], transparent: bool) -> bytes:
    """A negative count of layers says that the merged picture's fourth channel is its transparency."""
    listed = struct.pack(">h", -len(records) if transparent else len(records))
    listed += b"".join(map(_described, records, lengths))
    size = len(listed) + sum(map(sum, lengths))
    size += -size % 4
    return struct.pack(">II", size + 8, size) + listed


def _described(record: _PsdRecord, lengths: Sequence[int]) -> bytes:
    (name, _, visible, blend), image = record.layer, record.image
    left, top, right, bottom = (image and image.box) or (0, 0, 0, 0)
    plain, wide = name.encode("ascii", "replace")[:255], name[:255].encode("utf-16-be", "replace")
    extra = bytes(8) + _padded(bytes([len(plain)]) + plain) + _block(b"luni", struct.pack(">I", len(wide) // 2) + wide)
    if record.section:
        extra += _block(b"lsct", struct.pack(">I4s4s", record.section, b"8BIM", blend))
    flags = (0 if visible else _HIDDEN) | (_NO_PIXELS if record.section else 0)
    channels = b"".join(struct.pack(">hI", *each) for each in zip(_CHANNEL_IDS, lengths, strict=True))
    look = struct.pack(">4s4sBBBxI", b"8BIM", blend, 255, 0, flags, len(extra))
    return struct.pack(">4iH", top, left, bottom, right, len(_CHANNEL_IDS)) + channels + look + extra


def _block(key: bytes, content: bytes) -> bytes:
    return struct.pack(">4s4sI", b"8BIM", key, len(_padded(content))) + _padded(content)


def _padded(content: bytes) -> bytes:
    return content + bytes(-len(content) % 4)


def _packed(values: NDArray[np.uint8]) -> list[bytes]:
    """Returns the table of the rows' lengths, and then the rows in PackBits.

    A row is cut into blocks, each of which is either one repeated value or is copied. Every block has an odd length,
    so that every row packs to an even one, which some readers need.
    """
    width, counts, pieces = values.shape[1], [], []
    starts = np.arange(0, width, _RUN)
    if (width - starts[-1]) % 2 == 0:
        starts = np.append(starts, width - 1)
    sizes = np.diff(starts, append=width)
    columns = starts[:, None] + np.minimum(np.arange(_RUN), sizes[:, None] - 1)
    for top in range(0, len(values), _ROWS_AT_ONCE):
        blocks = values[top : top + _ROWS_AT_ONCE].take(columns, axis=1)
        repeated = blocks.min(axis=2) == blocks.max(axis=2)
        codes, kept = np.where(repeated, 1 - sizes, sizes - 1).astype(np.uint8), np.where(repeated, 2, sizes + 1)
        coded = np.concatenate([codes[..., None], blocks], axis=2)
        pieces.append(coded[np.arange(_RUN + 1, dtype=np.uint8) < kept.astype(np.uint8)[..., None]].tobytes())
        counts.append(kept.sum(axis=1))
    return [np.concatenate(counts).astype(">u2").tobytes(), *pieces]
