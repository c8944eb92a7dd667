"""Genomes in which any part may be anywhere, with no regard for how they look."""

from beastwright.core import BeastwrightError, Genome, archetype_names, load_archetype
from beastwright.core.genetics.schema import ATTACHABLE, CREATURE


def random_tree(rng, additions=4):
    genome = load_archetype(str(rng.choice(archetype_names()))).genome
    for _ in range(additions):
        try:
            genome = Genome.from_genes(genome.genes() | _addition(genome, rng))
        except BeastwrightError as error:
            assert "limit" in str(error) or "deep" in str(error)
    return genome


def nested(name, depth, **genes):
    """Returns the genes for parts of one type that each carry the next."""
    keys = [".".join([ATTACHABLE[name].key_step(0)] * level + [name]) for level in range(depth)]
    steps = [key.removesuffix(name) + ATTACHABLE[name].key_step(0) for key in keys]
    return {f"{key}.count": 1 for key in keys} | {f"{s}.{gene}": value for s in steps for gene, value in genes.items()}


def carriers(part, kind=CREATURE, prefix=""):
    """Yields each fleshy part with its type, and the start of its keys."""
    if kind.fleshy:
        yield part, kind, prefix
    for inner in kind.types_on(part):
        for index, item in enumerate(part.many(inner.name)):
            yield from carriers(item, inner, f"{prefix}{inner.key_step(index)}.")


def _addition(genome, rng):
    part, kind, prefix = _one_of(list(carriers(genome.root)), rng)
    added = _one_of([*ATTACHABLE.values(), *(kind.child_types["body"] for _ in range(4) if kind is CREATURE)], rng)
    index = len(part.many(added.name))
    genes = {f"{prefix}{added.name}.count": index + 1} if index < added.count.limits[1] else {}
    start = f"{prefix}{added.key_step(index if genes else 0)}."
    for gene in added.genes:
        if rng.random() < 0.6:
            value = _one_of([*gene.limits, rng.uniform(*gene.limits), rng.uniform(*gene.limits)], rng)
            genes[start + gene.name] = gene.shown(round(value) if gene.whole else value)
    return genes


def _one_of(items, rng):
    return items[rng.integers(len(items))]
