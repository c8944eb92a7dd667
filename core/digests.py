"""Short hashes by which files and pools recognise a genome, a creature or a piece of work.

They are stored, so the same thing must give the same digest in every release.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from beastwright.core.genetics.schema import gene_of


def digest(content: Any) -> str:
    """Return the first 64 bits of the SHA-256 of some bytes or of a JSON value, in hexadecimal."""
    return joined_digest([content if isinstance(content, bytes) else json.dumps(content, sort_keys=True).encode()])


def joined_digest(pieces: Iterable[bytes]) -> str:
    """Return the `digest` of some pieces end to end, without joining them."""
    hashed = hashlib.sha256()
    for piece in pieces:
        hashed.update(piece)
    return hashed.hexdigest()[:16]


def genome_digest(genes: Mapping[str, Any]) -> str:
    """Genes at their defaults are left out, so that the genes of a later release do not change it."""
    changed = {key: value for key, value in genes.items() if value != _default(key)}
    return digest({key: value if isinstance(value, str) else float(value) for key, value in changed.items()})


def birth_id(name: str, genome: str) -> str:
    """Derive a creature's id from its first name and the digest of its first genome."""
    return digest([name, genome])


@lru_cache(maxsize=2**14)
def _default(key: str) -> Any:
    gene = gene_of(key)
    return gene.shown(gene.default)
