"""The layout of a binary STL, and the export record in the 80 bytes of text that start it."""

import base64

import numpy as np

from beastwright.rig.importers.export_record import BLANK, ExportRecord

TEXT_BYTES = 80
TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])
SIGNATURE = b"Beastwright "
_SLOTS = ("creature", "pose", "mesh", "mesh", "mesh")
"""A static mesh has at most this work in it. Its parents and its source are not in an STL, so they cannot be lost."""
_SLOT_BYTES = 10  # a digest in base 85


def header_of(record: ExportRecord) -> bytes:
    """Returns the signature, the checksum, and a digest or spaces for each slot."""
    waiting = {kind: sorted(item for item in record.work if item.startswith(f"{kind}:")) for kind in _SLOTS}
    digests = (waiting[kind].pop().partition(":")[2] if waiting[kind] else "" for kind in _SLOTS)
    slots = b"".join(base64.b85encode(bytes.fromhex(each)).ljust(_SLOT_BYTES) for each in digests)
    return (SIGNATURE + record.checksum.encode() + slots).ljust(TEXT_BYTES)


def record_in(header: bytes) -> ExportRecord | None:
    """Returns None if the header is damaged."""
    checksum, slots = header.removeprefix(SIGNATURE)[: len(BLANK)], header[len(SIGNATURE) + len(BLANK) :]
    texts = [slots[number * _SLOT_BYTES :][:_SLOT_BYTES].strip() for number in range(len(_SLOTS))]
    try:
        work = {f"{kind}:{base64.b85decode(text).hex()}" for kind, text in zip(_SLOTS, texts, strict=True) if text}
        return ExportRecord(frozenset(work), any(item.startswith("mesh:") for item in work), checksum.decode())
    except ValueError:
        return None
