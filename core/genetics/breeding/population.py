"""Makes whole generations, by sampling from archetypes or by breeding from parents."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, starmap

from numpy.random import Generator

from beastwright.core.creature import Creature
from beastwright.core.errors import check_range
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.similarity import has_near_duplicate, silhouette_vector
from beastwright.core.genetics.breeding.brief_sampler import BriefSampler
from beastwright.core.genetics.breeding.defaults import DEFAULT_COUNT, DEFAULT_MUTATION, DEFAULT_WILDNESS, MAX_COUNT
from beastwright.core.genetics.breeding.gene_mask import part_key
from beastwright.core.genetics.breeding.range_limits import vary, within_limits, within_ranges
from beastwright.core.genetics.breeding.reproduction import Breeder, Child
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.sampling.archetype_sampler import ArchetypeSampler
from beastwright.core.genetics.sampling.archetypes import load_archetype
from beastwright.core.genetics.sampling.coat_sampler import CoatSampler
from beastwright.core.genetics.sampling.corrections import corrected
from beastwright.core.genetics.sampling.idea_sampler import IdeaSampler
from beastwright.core.genetics.sampling.name_generator import NameGenerator
from beastwright.core.vectors import Floats

_NEW_COAT = 3.4  # The chance of a new coat is this times the wildness.
_NEW_COAT_OF_ONE = 2.8  # It is lower for rolls from one archetype, so that a few keep its own coat.
_PLAIN = 0.18  # The body under a bold idea is mixed at this wildness.
_RESAMPLES = 4  # An archetype is sampled up to this many times to avoid a near duplicate.
_BRIEF_RESAMPLES = 2  # Creatures that obey one brief are bound to be more alike.


def generate(
    rng: Generator,
    count: int = DEFAULT_COUNT,
    *,
    ranges: Ranges | None = None,
    archetype: str | None = None,
    wildness: float = DEFAULT_WILDNESS,
    taken: Iterable[str] = (),
    brief: Brief | str = "",
) -> Iterator[Creature]:
    """Roll new creatures, one at a time, with names that are not among `taken`.

    Each is a blend of two archetypes (or just `archetype`) plus variation, held within the ranges.
    `wildness` runs from close to an archetype (0) to aliens (1). Where the body plan must stay ordinary, or stay
    that of `archetype`, it runs to anywhere in the ranges. A `brief` outranks the ranges and the archetype.
    """
    check_range("count", count, 1, MAX_COUNT)
    check_range("wildness", wildness, 0, 1)
    bounds = ranges or Ranges()
    naming, name_generator = rng.spawn(1)[0], NameGenerator(taken)
    sampler, recent = ArchetypeSampler(bounds, rng), deque[Floats](maxlen=DEFAULT_COUNT - 1)
    only = None if archetype is None else load_archetype(archetype).genome.root
    coat_sampler, new_coat_chance = CoatSampler(rng), wildness * (_NEW_COAT_OF_ONE if only else _NEW_COAT)

    idea_sampler, asked = IdeaSampler(bounds, wildness, rng), _as_brief(brief)
    brief_sampler = None if asked.is_empty else BriefSampler(asked, bounds, wildness, rng, archetype)

    def variant(main: Part, kind: str) -> Part:
        if only:
            root = idea_sampler.with_ideas(coat_sampler.recoated(only, new_coat_chance), alien=False, keep_plan=True)
        elif kind == "ordinary":
            root = coat_sampler.recoated(sampler.hybrid(main, wildness), new_coat_chance)
        else:  # The bold ideas take the place of most of the features.
            alien = kind == "alien"
            root = coat_sampler.recoated(sampler.hybrid(main, _PLAIN), 1, alien)
            root = idea_sampler.with_ideas(within_ranges(root, bounds, rng), alien)
        root = vary(root, wildness, bounds, rng, keep_plan=bool(only))
        if not only and not root.many("head") and not root.many("eye") and "head.count" in bounds.bounds:
            root = within_ranges(idea_sampler.with_one_for({"gaze"}, root), bounds, rng)
        return root if only else corrected(root, bounds)

    def roll() -> Creature:
        if brief_sampler:
            draw = partial(brief_sampler.variant, brief_sampler.next_body())
        elif only:
            draw = partial(variant, only, "ordinary")
        else:
            draw = partial(variant, sampler.next_archetype(), idea_sampler.next_kind())
        for _ in range(_BRIEF_RESAMPLES if brief_sampler else _RESAMPLES):
            root = draw()
            silhouette = silhouette_vector(root)
            if only or asked.animals or not has_near_duplicate(silhouette, recent):
                break
        recent.append(silhouette)
        return Creature(name_generator.name(naming), Genome(within_limits(root, bounds, rng)))

    return (roll() for _ in range(count))


def breed(
    parents: Sequence[Creature],
    rng: Generator,
    count: int = DEFAULT_COUNT,
    *,
    mutation: float = DEFAULT_MUTATION,
    ranges: Ranges | None = None,
    taken: Iterable[str] = (),
    steps: str = "bold",
    locks: Mapping[str, Creature] | None = None,
    brief: Brief | str = "",
) -> Iterator[Creature]:
    """Breed children, one at a time, each from a pair of the parents (or from the only one).

    `mutation` is the percent chance that each gene changes. `locks` has the creature to take each of some parts from.
    Locks outrank a `brief`.
    """
    donors = {part_key(part): donor for part, donor in (locks or {}).items()}
    return iter(
        BreedingRun(parents, rng, count, mutation, ranges or Ranges(), taken, steps, donors, brief=_as_brief(brief))
    )


def _as_brief(brief: Brief | str) -> Brief:
    return Brief.parse(brief) if isinstance(brief, str) else brief


@dataclass(eq=False)
class BreedingRun:
    """Iterating checks the settings at once, then breeds named children lazily and records the surprises."""

    parents: Sequence[Creature]
    rng: Generator
    count: int
    mutation: float
    ranges: Ranges
    taken: Iterable[str] = ()
    steps: str = "bold"
    locks: Mapping[str, Creature] = field(default_factory=dict)
    favourites: Sequence[int] = ()
    """These are indices into `parents`."""
    guide: Callable[[Breeder, int, Generator], Iterator[tuple[Child, bool]]] | None = None
    """A guide chooses the children and says which are surprises."""
    brief: Brief = field(default_factory=Brief)
    push: Mapping[str, float] = field(default_factory=dict)
    """Each child's dials are turned by these amounts."""
    surprises: set[str] = field(default_factory=set, init=False)
    """The name of each surprise is added as that child is yielded."""

    def __iter__(self) -> Iterator[Creature]:
        roots, locks = [p.genome.root for p in self.parents], {k: donor.genome.root for k, donor in self.locks.items()}
        breeder = Breeder(
            roots, self.mutation / 100, self.ranges, self.steps, locks, self.favourites, self.brief, self.push
        )
        check_range("count", self.count, 1, MAX_COUNT)
        check_range("mutation rate", self.mutation, 0, 100)
        naming = self.rng.spawn(1)[0]
        name_generator = NameGenerator([*self.taken, *(parent.name for parent in self.parents)])
        leaning = self.rng if self.brief.is_empty else self.rng.spawn(1)[0]
        sampler = None if self.brief.is_empty else BriefSampler(self.brief, self.ranges, DEFAULT_WILDNESS, leaning)

        def named(child: Child, surprise: bool = False) -> Creature:
            root = breeder.constrained(sampler.leaned(child.root, self.push), leaning) if sampler else child.root
            parents = [self.parents[index] for index in child.parents]
            name = name_generator.name(naming, [parent.name for parent in parents])
            for donor in self.locks.values():
                if donor not in parents:
                    parents.append(donor)
            if surprise:
                self.surprises.add(name)
            return Creature.child_of(parents, name, Genome(root))

        if self.guide:
            return starmap(named, self.guide(breeder, self.count, self.rng))
        return map(named, islice(breeder.children(self.rng), self.count))
