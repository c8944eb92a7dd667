"""A creature, and the `.creature` file that holds one."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

from msgspec import Meta

from beastwright.core.animation import Animation
from beastwright.core.digests import birth_id, genome_digest
from beastwright.core.errors import BeastwrightError, FileError
from beastwright.core.files import MAX_JSON_BYTES, dump_json, read_json, versioned, write_atomically
from beastwright.core.genes.gene import Value
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.schema import gene_of
from beastwright.core.marks import Mark
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.name_rules import clean_name
from beastwright.core.validation import OBJECT, TEXTS, Rule

VERSION = 3
_FIRST_LIMITS = {"tail.count": 1, "head.ear.count": 1, "head.eye.pairs": 4}
_LATER_CHOICES = {"head.ear.shape": ("fan", "gills"), "head.plume.style": ("hair", "disc")}
MESH_KEY = b'"mesh":'
"""A file that contains this holds a bound mesh, and so may be large."""
_Digest = Annotated[str, Meta(pattern=r"\A[\x00-\x7f]*\Z")]
_ID, _DIGESTS = Rule[str](_Digest, "ASCII text"), Rule[tuple[str, ...]](tuple[_Digest, ...], "a list of ASCII texts")


@dataclass(frozen=True)
class Creature:
    """A creature is a genome with a name, the names of its parents, and its poses and clips."""

    name: str
    genome: Genome
    parents: tuple[str, ...] = ()
    animation: Animation = field(default_factory=Animation, hash=False)
    bound: PackedBinding | None = field(default=None, compare=False, repr=False)
    """This is the artist's own mesh. `Pool.creature` leaves it out, and `Pool.with_mesh` fetches it."""
    mark: Mark = field(default=Mark(), compare=False, repr=False)
    """This carries stars, tags and a note between pools. Only `Pool.whole` fetches it."""
    id: str = field(default="", compare=False, repr=False)
    """It stays the same through renames and edits. It is empty until the creature is stored."""
    parent_genomes: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Each parent's genome has a digest, which tells it from its namesakes. An unknown one is empty."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", clean_name(self.name))
        object.__setattr__(self, "parents", tuple(map(clean_name, self.parents)))
        if len(self.parent_genomes) != len(self.parents):
            object.__setattr__(self, "parent_genomes", ("",) * len(self.parents))

    @cached_property
    def genome_digest(self) -> str:
        return genome_digest(self.genome.genes())

    @classmethod
    def child_of(cls, parents: Sequence["Creature"], name: str, genome: Genome) -> Self:
        genomes = tuple(parent.genome_digest for parent in parents)
        return cls(name, genome, tuple(parent.name for parent in parents), parent_genomes=genomes)

    def to_document(self) -> dict[str, Any]:
        """Leave out the mark and the mesh. The version is the lowest possible, so that older releases open it."""
        genes = self.genome.genes()
        document: dict[str, Any] = {
            "format": "beastwright.creature",
            "version": VERSION if needs_part_tree(genes) else 2 if self.animation else 1,
            "name": self.name,
            "id": self.id or birth_id(self.name, self.genome_digest),
            "parents": list(self.parents),
        }
        if any(self.parent_genomes):
            document["parent_genomes"] = list(self.parent_genomes)
        document["genome"] = genes
        if self.animation:
            document |= self.animation.to_fields()
        return document

    @classmethod
    def from_document(cls, document: Any, source: str) -> Self:
        fields = versioned(document, "creature", VERSION, source)
        if "genome" not in fields:
            raise FileError(f'{source} has no "genome" object. Restore it from a copy.')
        try:
            genome = Genome.from_genes(OBJECT.read(fields["genome"], '"genome"'))
            name, parents = fields.get("name", Path(source).stem), TEXTS.read(fields.get("parents") or [], '"parents"')
            own_id = _ID.read(fields.get("id") or "", '"id"')
            genomes = _DIGESTS.read(fields.get("parent_genomes") or [], '"parent_genomes"')
            animation, mark = Animation.from_fields(fields), Mark.from_fields(fields)
            return cls(name, genome, parents, animation, _mesh(fields.get("mesh")), mark, own_id, genomes)
        except BeastwrightError as error:
            raise FileError(f"{source}: {error}") from error


def load_creature(path: str | PathLike[str]) -> Creature:
    """Read a `.creature` file."""
    return Creature.from_document(read_json(Path(path), (MESH_KEY,)), str(path))


def save_creature(creature: Creature, path: str | PathLike[str]) -> None:
    """Write a `.creature` file, with the creature's mark and mesh if it has them."""
    content = dump_json(creature_document(creature))
    if len(content) > MAX_JSON_BYTES and not creature.bound:
        raise FileError(f"{path} would be over the limit of 16 MB. Delete some of its keys or clips.")
    write_atomically(Path(path), content)


def creature_document(creature: Creature) -> dict[str, Any]:
    """Return everything that the creature's file holds."""
    document = creature.to_document()
    if creature.mark:
        document |= {"version": VERSION, **creature.mark.to_fields()}
    if creature.bound:
        pieces = {piece: base64.b64encode(data).decode() for piece, data in creature.bound.pieces().items()}
        # The mesh comes straight after the genome, so that `MESH_KEY` is near the start of the file.
        items = list((document | {"version": VERSION}).items())
        items.insert(list(document).index("genome") + 1, ("mesh", pieces))
        return dict(items)
    return document


def needs_part_tree(genes: Mapping[str, Value]) -> bool:
    """Return whether the genes go beyond the one body plan of versions 1 and 2."""
    beyond = any(
        value > most
        for key, value in genes.items()
        if isinstance(value, int)
        for most in [_FIRST_LIMITS.get(key, value)]
    )
    return beyond or any(gene_of(key).optional or genes[key] in _LATER_CHOICES.get(key, ()) for key in genes)


def _mesh(pieces: Any) -> PackedBinding | None:
    if pieces is None:
        return None
    try:
        decoded = {piece: base64.b64decode(text, validate=True) for piece, text in pieces.items()}
        return PackedBinding.from_pieces(decoded)
    except (AttributeError, TypeError, ValueError) as error:
        raise BeastwrightError('its "mesh" is damaged. Restore the file from a copy, or remove that key.') from error
