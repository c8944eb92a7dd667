"""Grows the skin of every chain, from the spine outward. Each tube starts at a hole in the one that carries it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.skin.cage.axis import FEWEST_SIDES, TORSO_SIDES, axis_of, girth_of, wanted_sides
from beastwright.core.skin.cage.builder import COLUMNS, FITTED, OWNER, CageBuilder, Patch, Rings, filled_cap
from beastwright.core.skin.cage.digits import Digits, is_digit
from beastwright.core.skin.cage.eye_sockets import add_lids, add_socket, centre_of, separated
from beastwright.core.skin.cage.fitting import FieldTerm
from beastwright.core.skin.cage.head import HeadTemplate, template_jaws
from beastwright.core.skin.cage.holes import Hole, add_branch, aligned, best_hole, nearest_hole
from beastwright.core.skin.cage.sweeps import DOME_LATITUDE, Stations, Sweep, hinges_of, joined, nodes_of
from beastwright.core.skin.cage.topology import gradual, square_cap
from beastwright.core.skin.cage.wings import grow_wing
from beastwright.core.vectors import FORWARD, LEFT, UP, Floats, Ints, length

_CARRYING_SIDES = 12  # A limb that carries another, or is cupped, has at least this many.
_CLEAR = 0.45  # A limb's first ring is centred this many of its radii outside its host.


class _Tube(NamedTuple):
    line: list[int]
    """It runs through these chains."""
    stations: Stations
    counts: list[int]
    hole: Hole | None = None


class SkinGrower:
    def __init__(self, body: Body) -> None:
        self.builder, self._body, self._chains = CageBuilder(body), body, body.chains
        self._girth = girth_of(body)
        self._children = defaultdict[int, list[int]](list)
        jaws = {jaw.name for jaw in template_jaws(body)}
        for index, chain in enumerate(body.chains[1:], 1):
            if not (chain.role is ChainType.TRAILING or chain.name in jaws or (body.symmetric and chain.side == "_R")):
                self._children[self._parent(index)].append(index)
        self._fitted = defaultdict[int, list[Ints]](list)
        self._fields: dict[int, SdfShapes] = {}
        line, sweep, sides = axis_of(body, self._children)
        stations, counts = self._stations(sweep, 0, sides)
        if body.chains[0].masses and not body.having(ChainType.LEG):
            stations.widen(self._solids(0))
        self._add_tube(_Tube(line, stations, counts))

    @property
    def terms(self) -> list[FieldTerm]:
        return [
            FieldTerm(
                self._solids(owner), self._chains[owner].blend, np.bincount(np.concatenate(vertices)).nonzero()[0]
            )
            for owner, vertices in sorted(self._fitted.items())
            if self._chains[owner].blend
        ]

    def _parent(self, owner: int) -> int:
        return self._body.index[self._chains[owner].parent or ""]

    def _solids(self, owner: int) -> SdfShapes:
        """A head's template has its own brows and lips, so only its cheeks count."""
        if owner not in self._fields:
            chain = self._chains[owner]
            self._fields[owner] = SdfShapes.of(chain.profile, chain.masses[: 2 if chain.face else None])
        return self._fields[owner]

    def _distances(self, owners: Sequence[int], points: Floats) -> Floats:
        distances: Floats = reduce(np.minimum, [self._solids(owner).distance(points) for owner in owners])
        return distances

    def _on_midline(self, owner: int) -> bool:
        return self.builder.halved and not self._chains[owner].side

    def _stations(self, sweep: Sweep, start: int, sides: Ints) -> tuple[Stations, list[int]]:
        """Faces are about square on a torso, and longer on a thin tube."""
        aspects = (2.6 - 1.5 / self._girth * sweep.radii).clip(1.25, 2.3)
        stations, samples = sweep.stations(
            start, 2 * np.pi * np.maximum(sweep.radii / sides * aspects, sweep.span / 300)
        )
        return stations, sides[samples].tolist()

    def _grow_limb(self, owner: int, host: Patch, around: Sequence[int], rivals: Floats) -> None:
        """`around` are the chains that it may leave from, and `rivals` are where the limbs to come will leave."""
        chain, midline = self._chains[owner], self._on_midline(owner)
        if chain.role is ChainType.WING and chain.membranes:
            grow_wing(self.builder, owner, host, lambda points: self._distances(around, points))
            return
        digits = Digits(self._body, owner, self._children[owner], midline)
        sweep = Sweep(nodes_of(self._body, owner), hinges_of(chain), digits.heading if digits else None)
        clear = self._distances(around, sweep.centres) / sweep.radii
        gaps = 0, 0.05 if chain.role is ChainType.LOBE else _CLEAR
        most = float(clear.max()) - 0.1
        leaving, start = (min(int((clear > min(gap, most)).argmax()), int(0.85 * len(clear))) for gap in gaps)
        middle, radius = sweep.centres[leaving], float(sweep.radii[leaving])

        def worth(faces: Floats) -> Floats:
            away = length(faces - middle)
            inside = (0.2 - self._solids(owner).distance(faces) / radius).clip(-0.5, 0.3)
            if len(rivals):
                claimed = soa.length(faces.T[:, None] - rivals.T[..., None]).min(axis=0) < away
                inside = np.where(claimed, np.minimum(inside, 0) - 0.2, inside)
            return np.asarray(inside - 0.12 * (away / radius - 1.3).clip(0, 4))

        hole = best_hole(self.builder, host, middle, radius, worth, midline)
        hole = hole or nearest_hole(self.builder, host, middle, radius, midline)
        start = start if hole else 0
        sides = self._limb_sides(owner, sweep, start, hole, digits)
        vertices = self._add_tube(_Tube([owner], *self._stations(sweep, start, sides), hole), digits)
        if hole and chain.blend:
            near = (
                soa.length(np.subtract(self.builder.positions.T, middle[:, None], order="C"))
                < 2.6 * radius + chain.blend
            )
            self._fitted[owner].append(host.quads[near.take(host.quads)])
            for each in around:
                self._fitted[each].append(vertices[near[vertices]])

    def _limb_sides(self, owner: int, sweep: Sweep, start: int, hole: Hole | None, digits: Digits) -> Ints:
        """A limb starts with its hole's sides if they are about enough. It changes once, to fewer or for its digits."""
        wanted = wanted_sides(self._girth, np.maximum.accumulate(sweep.radii[::-1])[::-1])
        carries = any(self._chains[child].role is not ChainType.FINGER for child in self._children[owner])
        fewest = _CARRYING_SIDES if carries or self._chains[owner].profile.cup else FEWEST_SIDES
        first = max(min(4 * round(wanted[start] / 4), TORSO_SIDES), fewest)
        first = len(hole.loop) if hole and len(hole.loop) >= max(fewest, first - 4) else first
        last = max(4 * round(wanted[-len(wanted) // 3] / 4), fewest)
        last = 2 * sum(digits.cap) if digits else last if last <= first - 4 else first
        change = max(int((wanted > (first + last) / 2).sum()), start + 8) if last < first else len(wanted)
        return np.where(np.arange(len(wanted)) < min(change, int(0.75 * len(wanted))), first, last)

    def _add_tube(self, tube: _Tube, digits: Digits | None = None) -> Ints:
        """Add a tube and all that it carries, and return its own vertices."""
        tip, template, eye = self._chains[tube.line[-1]], None, None
        head = next((each for each in self._children[tube.line[-1]] if self._chains[each].face), None)
        if head:
            neck = self._parent(head)
            template = HeadTemplate(self._body, head, [self._solids(neck), self._solids(self._parent(neck))])
            patch, vertices = self._add_neck_and_head(tube, template, head)
            tube.line.append(head)
        elif tip.role is ChainType.APPENDAGE and tip.eyes and tip.eyes[0].lids:
            patch, vertices = self._add_stalk(tube, eye := tip.eyes[0])
        else:
            patch, vertices = self._add_closed(tube, digits)
        fitted = vertices[self.builder.table[vertices, FITTED] > 1e-3]
        owners = self.builder.table[fitted, OWNER].astype(int)
        for index, owner in enumerate(tube.line):
            nearby = np.zeros(len(self._chains), bool)
            nearby[tube.line[max(index - 1, 0) : index + 2]] = True
            self._fitted[owner].append(fitted[nearby[owners]])
        if head:
            self._fitted[self._parent(self._parent(head))].append(self._fitted[head][-1])
        for owner in tube.line:
            own = (
                template.eyes
                if template and owner == head
                else separated([e for e in self._chains[owner].eyes if e is not eye])
            )
            for each in own:
                add_socket(self.builder, patch, each, owner)
        self._add_limbs(tube.line, patch)
        return vertices

    def _add_closed(self, tube: _Tube, digits: Digits | None) -> tuple[Patch, Ints]:
        tip, sides = self._chains[tube.line[-1]], tube.counts[-1]
        dome, height = tube.stations.dome(-1, sides, self._bulge(tube, -1))
        dome, cap = (
            (dome[-1:] if tip.role is ChainType.LEG else dome[:0], digits.cap) if digits else (dome, square_cap(sides))
        )
        tube = tube._replace(stations=joined(tube.stations, dome), counts=tube.counts + [sides] * len(dome))
        rings, base = self._rings(tube, digits.seam if digits else None)
        rings = rings.capped(filled_cap(rings.last, cap, height, DOME_LATITUDE), cap)
        patch, vertices = add_branch(self.builder, tube.hole, rings, base, self._on_midline(tube.line[0]))
        if digits:
            digits.grow(self.builder, patch)
        return patch, vertices

    def _add_neck_and_head(self, tube: _Tube, template: HeadTemplate, head: int) -> tuple[Patch, Ints]:
        keep, midline = max(template.behind(tube.stations), 0 if tube.hole else 2), self._on_midline(tube.line[0])
        last: Floats
        if tube.hole and not keep:
            rings, base = Rings(np.zeros((0, COLUMNS)), []), None
            last = self.builder.table[aligned(self.builder, tube.hole.loop, template.first_ring, midline)]
        else:
            tube = tube._replace(stations=tube.stations[:keep], counts=tube.counts[:keep])
            rings, base = self._rings(tube, template.throat(tube.stations.tangents[-1]))
            last = rings.last
        rings = rings.then(template.rings_from(last))
        patch, vertices = add_branch(self.builder, tube.hole, rings, base, midline)
        template.add_features(self.builder, patch, [self._chains[child] for child in self._children[head]])
        return patch, vertices

    def _add_stalk(self, tube: _Tube, eye: SweptTube) -> tuple[Patch, Ints]:
        """Its last ring is the eye's socket."""
        keep = max(int((length(tube.stations.centres - centre_of(eye)) > 1.2 * eye.radii.max()).sum()), 2)
        rings, base = self._rings(tube._replace(stations=tube.stations[:keep], counts=tube.counts[:keep]), None)
        midline, sides = self._on_midline(tube.line[0]), rings.counts[-1]
        patch, vertices = add_branch(self.builder, tube.hole, rings, base, midline)
        rim = vertices[: len(vertices) if tube.hole else sum(rings.counts)][-sides:]
        turns = np.exp(2j * np.pi * np.arange(sides) / sides)
        add_lids(self.builder, Hole(rim, np.column_stack([0.3 * turns.real, 3 * turns.imag]), None), eye, midline)
        self.builder.shells.append((eye, tube.line[-1]))
        return patch, vertices

    def _rings(self, tube: _Tube, seam: Floats | None) -> tuple[Rings, Floats | None]:
        """Return the rings, and the height of the dome that starts a tube with no hole. Seams go underneath."""
        stations, counts, depth = tube.stations, tube.counts, None
        if not tube.hole:
            dome, depth = stations.dome(0, counts[0], self._bulge(tube, 0))
            stations, counts = joined(dome, stations), counts[:1] * len(dome) + counts
        if seam is None:
            underside = self._chains[tube.line[-1]].profile.underside
            seam = -UP if underside is None else underside.reshape(-1, 3)[-1]
            seam = seam - 0.05 * np.sign(stations.centres[-1, 0]) * LEFT - 0.02 * FORWARD
        counts = gradual(counts)
        return Rings(stations.rings(counts, None if self._on_midline(tube.line[0]) else seam), counts), depth

    def _bulge(self, tube: _Tube, end: int) -> float:
        """Return the height of a round end, against its least radius. A wide torso's reaches further than that."""
        chain = self._chains[tube.line[end]]
        if chain.role not in (ChainType.SPINE, ChainType.TORSO):
            return chain.profile.squash if chain.blend else chain.profile.caps
        station = tube.stations[[end]]
        tip = self._solids(tube.line[end]).surface(station.centres, station.tangents * (1 if end else -1))
        return float(
            length(tip - station.centres)[0]
            / chain.profile.radii[[0, -1]].min(axis=1)[length(chain.profile.points[[0, -1]] - station.centres).argmin()]
        )

    def _add_limbs(self, line: Sequence[int], patch: Patch) -> None:
        """Wings come last, because a membrane would take much of the flank."""
        limbs = [
            (child, line[max(index - 1, 0) : index + 2] if self._chains[child].blend else [owner])
            for index, owner in enumerate(line)
            for child in self._children[owner]
            if child not in line and not is_digit(self._body, self._chains[child])
        ]
        if not limbs:
            return
        limbs.sort(key=lambda limb: self._chains[limb[0]].role is ChainType.WING)
        exits = np.array([self._exit(child) for child, _ in limbs[1:]]).reshape(-1, 3)
        for index, (child, around) in enumerate(limbs):
            self._grow_limb(child, patch, around, exits[index:])

    def _exit(self, owner: int) -> Floats:
        """Return about where a limb leaves its parent."""
        points = self._chains[owner].profile.points
        distances = np.maximum.accumulate(self._solids(self._parent(owner)).distance(points))
        return np.array([np.interp(0, distances, axis) for axis in points.T])
