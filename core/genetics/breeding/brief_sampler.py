"""Rolls creatures for a brief, and moves children toward its soft words."""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.random import Generator

from beastwright.core.anatomy.census import census
from beastwright.core.anatomy.dials.expression import expressed
from beastwright.core.anatomy.parts.hide import body_covering, covering_gene
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.oddities import oddities
from beastwright.core.genetics.analysis.similarity import silhouette_vector
from beastwright.core.genetics.breeding.crossover import blend
from beastwright.core.genetics.breeding.range_limits import vary, within_ranges
from beastwright.core.genetics.breeding.variation import TAME
from beastwright.core.genetics.brief.body_choice import body_chances, rebuilds
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.brief.counts import one_of, with_preset
from beastwright.core.genetics.brief.grafts import crossed, grafted
from beastwright.core.genetics.brief.themes import body_of, dialled, moods, obeying, with_phrase, with_theme
from beastwright.core.genetics.brief.vocabulary import Theme, animal, section
from beastwright.core.genetics.dials import with_dial
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.sampling.archetypes import archetype_names, load_archetype
from beastwright.core.genetics.sampling.coat_sampler import CoatSampler
from beastwright.core.genetics.sampling.corrections import corrected
from beastwright.core.genetics.sampling.feature_presets import body_type, features, is_small
from beastwright.core.genetics.sampling.idea_sampler import IdeaSampler
from beastwright.core.genetics.schema import CREATURE
from beastwright.core.vectors import length

_BAG = 25  # Among every so many creatures, each body has its exact share.
_MIXING = 1.5  # Times the wildness, this is the chance that a body is mixed with another that suits the brief.
_SWAPPING = 0.45  # This is the chance that it then takes that one's head.
_EXTRA_CHANCES = (0.7, 0.3)  # These are the chances of a first and a second extra, which are halved for a named animal.
_FEATURE = 1.6  # Times the wildness, this is the chance of a feature for a named animal, or with no extras.
_MOOD_COAT = 0.4  # This is the chance that a named animal trades its own coat for a temperament's.
_OWN_COAT = 0.5  # This is the chance that any other body keeps its own, if no word has coats.
_LAST_NAMED = 0.6  # A hybrid has the body of its last animal this often.
_BUILD_SPREAD = {"bulk": (-0.07, 0.15), "age": (-0.1, 0.08), "menace": (-0.04, 0.1), "cuteness": (-0.06, 0.06)}
_MOST_RESHAPING = 0.4
_STOUT, _BULKY = 0.22, 0.62  # A body above both this girth and this bulk is slimmed, or it would be a ball.
_ON_THE_BACK = {"hump", "sail", "shell", "wing"}  # An extra never hides one of these that the brief asks for.
_ON_THE_FACE = {"eye", "ear", "horn", "tusk", "antenna"}  # More heads would multiply these.
_KIND = 3  # A theme of this weight is a kind of animal, which gets no features from other kinds.
_LEANING = 0.6  # A child's dials go this share of the way to the brief's. It is also the chance of a theme's parts.
_UNLIKE = 2.6  # A child whose shape is further than this from a named animal's is blended toward it.
_COLOUR = 3  # A silhouette vector starts with this many values of colour.


class BriefSampler:
    def __init__(
        self, brief: Brief, ranges: Ranges, wildness: float, rng: Generator, archetype: str | None = None
    ) -> None:
        """An animal that the brief names takes the place of `archetype`."""
        self._brief, self._ranges, self._wildness, self._rng = brief, ranges, wildness, rng
        self._named = brief.animals or ([animal(archetype.lower())] if archetype else [])
        self._moods, self._coats, self._ideas = moods(brief), CoatSampler(rng), IdeaSampler(ranges, wildness, rng)
        self._chances = dict.fromkeys(self._named, 1 / len(self._named)) if self._named else {}
        self._bodies = self._evenly()
        self._ranged_colour = any(key.startswith("coat.main.") for key in ranges.bounds)

    def next_body(self) -> Theme:
        return next(self._bodies)

    def variant(self, body: Theme) -> Part:
        """The words are applied after the variation and the ranges, so that they outrank those."""
        brief, rng, wildness = self._brief, self._rng, self._wildness
        root = self._featured(self._reshaped(self._animal(body))) if self._named else self._mixed(body)
        for key, donor in brief.borrowed.items():
            root = grafted(root, body_of(donor, rng), key)
        strange = any(theme.strange for theme in self._moods)
        if strange or (wildness > TAME and not self._named and self._ideas.next_kind() != "ordinary"):
            root = self._coats.recoated(root, not self._named, alien=True)
            root = self._ideas.with_ideas(root, alien=True, keep_plan=bool(self._named))
            if not self._named and census(root)["head"] > 1 and brief.requirements.counts.keys() & _ON_THE_FACE:
                root = with_phrase(root, "one head", rng)
        elif self._named:
            root = self._ideas.with_ideas(root, alien=False, keep_plan=True)
        if rng.random() < wildness / TAME:
            for preset in ("variety", "variety of one animal")[: 1 + bool(self._named)]:
                root = with_preset(CREATURE, root, section(preset), root.one("coat"), rng)
        root = within_ranges(vary(root, wildness, self._ranges, rng, keep_plan=True), self._ranges, rng)
        root = self._with_extras(root)
        for theme in self._moods:
            root = with_theme(root, theme, rng)
        for name, spread in _BUILD_SPREAD.items():
            root = with_dial(root, name, round(root[name] + rng.uniform(*spread) * min(wildness / TAME, 1), 3))
        root = dialled(root, brief.dials, 1, rng)
        if (girth := root.one("torso")["girth"]) > _STOUT and root["bulk"] > _BULKY:
            root = root.with_parts(torso=(root.one("torso").with_values(girth=round((girth + _STOUT) / 2, 3)),))
        if coats := self._coat_phrases(body):
            root = with_phrase(root, one_of(coats, rng), rng)
        return brief.conformed(obeying(root, brief, rng), rng)

    def leaned(self, root: Part, pushed: Collection[str]) -> Part:
        """Move a child toward the soft words. One that is as they ask is left alone, so generations do not drift.

        The dials that are `pushed` stay as they are.
        """
        brief, rng = self._brief, self._rng
        if self._named:
            ideals = [brief.conformed(self._animal(body), rng) for body in self._named]
            shapes = np.array([silhouette_vector(each)[_COLOUR:] for each in (root, *ideals)])
            if (gaps := length(shapes[1:] - shapes[0])).min() > _UNLIKE:
                fractions = dict.fromkeys(CREATURE.child_types, rng.uniform(0.4, 0.8)) | {"coat": 0.0}
                root = blend(root, ideals[gaps.argmin()], fractions).with_values(**root.values)
        for key, donor in brief.borrowed.items():
            if rng.random() < _LEANING:
                root = grafted(root, body_of(donor, rng), key, emphasis=1)
        for theme in self._moods:
            root = Brief.parse(theme.has).conformed(root, rng) if rng.random() < _LEANING else root
        root = dialled(root, {name: value for name, value in brief.dials.items() if name not in pushed}, _LEANING, rng)
        coats = [Brief.parse(each) for theme in self._moods if theme.weight > 1 for each in theme.coats]
        if coats and "coat.main" not in brief.requirements.shades and not self._ranged_colour:
            mains = [each.one("coat").one("main") for each in (root, expressed(root))]
            shades = [coat.requirements.shades["coat.main"].widened() for coat in coats]
            if not any(shade.holds(main) for shade in shades for main in mains):
                root = one_of(coats, rng).conformed(root, rng)
        return root

    def _evenly(self) -> Iterator[Theme]:
        self._chances = self._chances or body_chances(self._brief)
        bodies, edges = list(self._chances), np.cumsum(list(self._chances.values()))[:-1]
        while True:
            draws = (self._rng.permutation(_BAG) + self._rng.random()) / _BAG
            yield from (bodies[index] for index in np.searchsorted(edges, draws, side="right"))

    def _animal(self, body: Theme) -> Part:
        """Several animals are crossed, on a body that has a head if any of them has."""
        rng = self._rng
        if len(self._named) < 2 or not self._brief.hybrid:
            return body_of(body, rng)
        first = self._named[-1] if rng.random() < 2 * _LAST_NAMED - 1 else body
        roots = [body_of(each, rng) for each in dict.fromkeys((first, *self._named))]
        root, *others = sorted(roots, key=lambda each: not each.many("head"))
        for other in others:
            root = crossed(root, other)
        return root

    def _reshaped(self, root: Part) -> Part:
        """Give a named animal some of the proportions of another of its type."""
        others = (load_archetype(name).genome.root for name in archetype_names())
        alike = [each for each in others if body_type(each) == body_type(root) and not oddities(each)]
        if not alike or oddities(root):
            return root
        pull = self._rng.uniform(0, min(self._wildness, _MOST_RESHAPING))
        fractions = dict.fromkeys(CREATURE.child_types, 0.0) | dict.fromkeys(("torso", "neck", "leg", "tail"), pull)
        return blend(root, one_of(alike, self._rng), fractions).with_values(**root.values)

    def _mixed(self, body: Theme) -> Part:
        """Blend a body with another of its type that suits the brief, and give it a new coat."""
        rng, root = self._rng, body_of(body, self._rng)
        coat = root.one("coat").with_values(covering=covering_gene(body_covering(root)))
        root, partner = root.with_parts(coat=(coat,)), body_of(one_of(list(self._chances), rng), rng)
        if rng.random() < _MIXING * self._wildness and not oddities(root) and not oddities(partner):
            if body_type(partner) == body_type(root):
                root = blend(root, partner, dict.fromkeys(root.parts, rng.uniform(0.2, 0.45)) | {"coat": 0.0})
            bugs = {"bug", "spider"} & {body_type(root), body_type(partner)}
            if not bugs and is_small(root) == is_small(partner) and rng.random() < _SWAPPING:
                root = corrected(grafted(root, partner, "head"), self._ranges)
        if not any(each.extras or each.weight >= _KIND for each in self._moods):
            root = self._featured(root)
        return self._coats.recoated(root, self._wildness / TAME * 0.75)

    def _featured(self, root: Part) -> Part:
        if self._rng.random() >= _FEATURE * self._wildness or oddities(root):
            return root
        suitable = [each for each in features() if each.fits(root) and not any("wing" in key for key in each.genes)]
        return one_of(suitable, self._rng).on(root, self._rng) if suitable else root

    def _with_extras(self, root: Part) -> Part:
        extras = [extra for theme in (*self._moods, *self._named) for extra in theme.extras]
        for chance in _EXTRA_CHANCES if extras else ():
            extra = Brief.parse(one_of(extras, self._rng))
            suits = not any(rebuilds(root, name, count) for name, count in extra.requirements.counts.items())
            hides = all(_ON_THE_BACK & each.requirements.counts.keys() for each in (extra, self._brief))
            if suits and not hides and self._rng.random() < chance / (1 + bool(self._named)):
                root = obeying(root, extra, self._rng)
        return root

    def _coat_phrases(self, body: Theme) -> list[str]:
        """The artist's ranges of colour come first, then a habitat's coats, an animal's and a temperament's."""
        if self._ranged_colour:
            return []
        weight = max((theme.weight for theme in self._moods if theme.coats), default=0)
        if "coat.main" in self._brief.requirements.shades and not (self._named and weight <= 1):
            return []
        if self._named and weight <= 1 and (self._rng.random() >= _MOOD_COAT or not weight or all(body.coats or [""])):
            return list(body.coats)
        if not weight:
            return list(body.coats) if self._rng.random() < _OWN_COAT else []
        return [coat for theme in self._moods if theme.weight == weight for coat in theme.coats]
