"""Edits that name a dial, a trait or a gene in text, as a command line does."""

import difflib
import re
from contextlib import suppress

from beastwright.core.errors import GeneError, quoted
from beastwright.core.genes.gene import Gene
from beastwright.core.genes.part import Part
from beastwright.core.genetics.dials import DIALS, with_dial
from beastwright.core.genetics.editing import with_count
from beastwright.core.genetics.genome import flat_genes
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at, cursors_of_type, nearest_cursor
from beastwright.core.genetics.schema import CREATURE, GENES
from beastwright.core.genetics.traits import TRAITS

_LONGEST_KEY = 200


def _hyphenated(name: str) -> str:
    return re.sub(r"[\s_]+", "-", name.strip().lower())


_TRAITS = {_hyphenated(trait.label): trait for trait in TRAITS}
DIAL_NAMES = (*DIALS, *_TRAITS)


def with_named_dial(root: Part, name: str, text: str) -> Part:
    """Set a dial or a trait. For a trait, 0 and 1 are the ends of its usual range."""
    key, value = _hyphenated(name), _parsed(text)
    if key not in DIAL_NAMES:
        raise GeneError(f"{quoted(name)} is not a dial; use one of {', '.join(DIAL_NAMES)}.")
    if isinstance(value, str) or not 0 <= value <= 1:
        raise GeneError(f"{key} is {quoted(text)}; use a number from 0 to 1.")
    if key in DIALS:
        return with_dial(root, key, value)
    trait = _TRAITS[key]
    if trait.of(root) is None:
        part = trait.lead.rpartition(".")[0].rpartition(".")[2]
        raise GeneError(f"This creature has no {part}, so it has no {key}. Leave that dial out.")
    return trait.applied(root, trait.gene.denormalise(value))


def with_named_gene(root: Part, key: str, text: str) -> Part:
    """Set a gene by its flat key. A key with no numbers, such as `leg.width`, may stand for several parts."""
    path, _, name = key.rpartition(".")
    counted = ""
    if name == "count":
        path, _, counted = path.rpartition(".")
    owners = _owners(root, path)
    if not owners or not (gene := _gene_of(owners[0], name, counted)):
        raise _unknown(root, key)
    value = gene.checked(_parsed(text), key)
    for owner in owners:
        cursor = cursor_at(root, owner.key)
        if counted:
            root = with_count(cursor, cursor.kind.child_types[counted], value)
        else:
            root = cursor.replaced(cursor.part.with_values(**{name: value}))
    return root


def _owners(root: Part, path: str) -> list[PartCursor]:
    cursor = nearest_cursor(root, path)
    return [cursor] if cursor.key == path else cursors_of_type(root, path)


def _gene_of(owner: PartCursor, name: str, counted: str) -> Gene | None:
    if counted in owner.kind.child_types:
        count = owner.kind.count_of(owner.kind.child_types[counted])
        return count if isinstance(count, Gene) else None
    return owner.kind.by_name.get(name)


def _unknown(root: Part, key: str) -> GeneError:
    if key in GENES:
        return GeneError(f"This creature has no part with the gene {key}. Raise that part's count first.")
    near = difflib.get_close_matches(key[:_LONGEST_KEY], [*flat_genes(root, CREATURE), *GENES], n=1)
    hint = f"did you mean {near[0]}?" if near else "'info --json' lists its genes."
    return GeneError(f"{quoted(key)} is not a gene of this creature; {hint}")


def _parsed(text: str) -> float | str:
    with suppress(ValueError):
        return float(text)
    return text
