"""Grows the skin of every chain, from the spine outward. Each tube starts at a hole in the one that carries it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.geometry.primitives import Meshing, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.skin.cage import wings
from beastwright.core.skin.cage.builder import FITTED, OWNER, POSITION, CageBuilder, Patch, filled_cap
from beastwright.core.skin.cage.eye_sockets import add_lids, add_socket, centre_of, separated
from beastwright.core.skin.cage.fitting import FieldTerm
from beastwright.core.skin.cage.head import HeadTemplate, template_jaws
from beastwright.core.skin.cage.head_shape import CAP as HEAD_CAP
from beastwright.core.skin.cage.holes import Hole, aligned, best_hole, bridge, cut
from beastwright.core.skin.cage.sweeps import DOME_LATITUDE, Stations, Sweep, continued, hinges_of, joined, nodes_of
from beastwright.core.skin.cage.topology import CapSize, square_cap
from beastwright.core.vectors import Floats, Ints, dot, length, unit

_TORSO_SIDES, _CROWDED_SIDES, _FEWEST_SIDES = 24, 32, 8
_TORSOS = (ChainType.SPINE, ChainType.TORSO)
_CONTINUING = (ChainType.TORSO, ChainType.NECK, ChainType.TAIL)
_DENSITIES = {ChainType.HEAD: 2.0, ChainType.EAR: 1.4, ChainType.FINGER: 1.3}
_CLEAR = 0.45  # A limb's first ring is centred this many of its radii outside its host.


class SkinGrower:
    def __init__(self, body: Body) -> None:
        self.builder, self._body, self._chains = CageBuilder(body), body, body.chains
        self._children = defaultdict[int, list[int]](list)
        jaws = {jaw.name for jaw in template_jaws(body)}
        for index, chain in enumerate(body.chains[1:], 1):
            skipped = chain.role is ChainType.TRAILING or chain.name in jaws or (body.symmetric and chain.side == "_R")
            if not skipped:
                self._children[body.index[chain.parent or ""]].append(index)
        self._fitted = defaultdict[int, list[Ints]](list)
        self._solids = cache(self._solids_of)
        self._girth = float(np.sqrt(body.chains[0].profile.radii.prod(axis=1)).max())
        self.unjoined: list[int] = []
        """These chains found no room on their hosts, and are closed shells."""
        self._grow_axis()

    @property
    def terms(self) -> list[FieldTerm]:
        return [
            FieldTerm(self._solids(owner), self._chains[owner].blend, np.unique(np.concatenate(vertices)))
            for owner, vertices in sorted(self._fitted.items())
            if self._chains[owner].blend
        ]

    def _solids_of(self, owner: int) -> SdfShapes:
        chain = self._chains[owner]
        return SdfShapes.of(chain.profile, chain.masses[: 2 if chain.face else None])

    def _on_midline(self, owner: int) -> bool:
        return self.builder.halved and not self._chains[owner].side

    def _continuing(self, owner: int, end: int = -1) -> list[int]:
        """Return the torsos, neck or tail that go on from one end of a torso in a single line."""
        points, radii = self._chains[owner].profile.points, self._chains[owner].profile.radii
        onward = unit(points[end] - points[-2 if end else 1])
        found = [
            child
            for child in self._children[owner]
            if self._chains[child].role in _CONTINUING
            and length(self._chains[child].profile.points[0] - points[end]) < radii[end].max()
            and length(self._chains[child].profile.points[0] - points[end])
            < length(self._chains[child].profile.points[0] - points[-1 - end])
        ]
        if self._chains[owner].role not in _TORSOS or len(found) != 1:
            return []
        line = self._chains[found[0]].profile.points
        leaving = line[min(int((length(line - points[end]) < radii[end].min()).sum()), len(line) - 1)] - points[end]
        if self._chains[found[0]].side or not self._chains[found[0]].blend or dot(unit(leaving), onward) < -0.2:
            return []
        return [found[0], *self._continuing(found[0])]

    def _grow_axis(self) -> None:
        rear, front = self._continuing(0, 0), self._continuing(0)
        nodes = nodes_of(self._body, 0)[::-1]
        for each in (rear, front):
            for owner in each:
                nodes = continued(nodes, nodes_of(self._body, owner))
            nodes = nodes[::-1] if each is rear else nodes
        line, sweep = [*rear[::-1], 0, *front], Sweep(nodes)
        torsos = [owner for owner in line if self._chains[owner].role in _TORSOS]
        limbs = [[child for child in self._children[owner] if child not in line] for owner in torsos]
        crowd = max(map(self._crowd, limbs))
        most = _CROWDED_SIDES if crowd > 4 else _TORSO_SIDES
        within = np.flatnonzero(np.isin(sweep.owners, torsos))
        wanted = self._wanted_sides(sweep.radii) * most / _TORSO_SIDES
        wanted[within[0] : within[-1] + 1] = most
        before, after = slice(None, within[0]), slice(within[-1], None)
        wanted[before] = np.maximum.accumulate(wanted[before])
        wanted[after] = np.maximum.accumulate(wanted[after][::-1])[::-1]
        sides = np.select([wanted > 0.78 * most, wanted > 11.5], [most, 16], _FEWEST_SIDES)
        carrying = [owner for owner in line if any(child not in line for child in self._children[owner])]
        sides = np.maximum(sides, 16 * np.isin(sweep.owners, carrying))
        self._add_sweep(line, sweep, 0, sides, None, None)

    def _crowd(self, limbs: Sequence[int]) -> int:
        """Return how many limbs are at one place along a torso."""
        chains = [self._chains[limb] for limb in limbs]
        weights = [1 + (self.builder.halved and bool(chain.side)) for chain in chains]
        places = [chain.parent_segment for chain in chains]
        weights = [
            each * (2 if chain.role is ChainType.NECK else 1) for each, chain in zip(weights, chains, strict=True)
        ]
        return int(np.bincount(places, weights).max(initial=0)) if chains else 0

    def _wanted_sides(self, radii: Floats) -> Floats:
        """A thinner tube has fewer sides, and smaller faces."""
        return _TORSO_SIDES * np.sqrt(radii / self._girth)

    def _grow_limb(self, owner: int, host: Patch, around: Sequence[int], others: Floats) -> None:
        chain, midline = self._chains[owner], self._on_midline(owner)
        if chain.role is ChainType.WING and chain.membranes:
            self._grow_wing(owner, host, around)
            return
        digits = self._digits(owner)
        heading = (
            unit(sum(unit(nodes[-1, POSITION] - nodes[0, POSITION]) for nodes in digits) + np.zeros(3))
            if digits
            else None
        )
        sweep = Sweep(nodes_of(self._body, owner), hinges_of(self._body, owner), heading)
        clear = self._distances(around, sweep.centres) / sweep.radii
        leaving, start = (int(np.argmax(clear > min(gap, clear.max() - 0.1))) for gap in (0, _CLEAR))
        start = min(start, int(0.85 * len(clear)))
        middle, radius = sweep.centres[leaving], float(sweep.radii[leaving])

        def worth(faces: Floats) -> Floats:
            away = length(faces - middle)
            inside = np.clip(0.2 - self._solids(owner).measure(faces)[0] / radius, -0.5, 0.3)
            claimed = (length(faces[:, None] - others) < away[:, None]).any(axis=1)
            return np.where(claimed, np.minimum(inside, 0) - 0.2, inside) - 0.12 * np.maximum(
                away / radius - 1.3, 0
            ).clip(0, 4)

        hole = best_hole(self.builder, host, middle, worth, midline)
        wanted = self._wanted_sides(np.maximum.accumulate(sweep.radii[::-1])[::-1])
        fewest = (
            12
            if any(self._chains[child].role is not ChainType.FINGER for child in self._children[owner])
            else _FEWEST_SIDES
        )
        fewest = 12 if chain.profile.cup else fewest
        first = max(min(4 * round(wanted[start] / 4), _TORSO_SIDES), fewest)
        if hole and len(hole.loop) >= max(fewest, first - 4):
            first = len(hole.loop)
        last = (
            2 * sum(self._digit_cap(len(digits), midline))
            if digits
            else max(4 * round(wanted[-len(wanted) // 3] / 4), fewest)
        )
        last = last if digits or last <= first - 4 else first
        change = (
            max(int(np.argmax(wanted < (first + last) / 2)), start + 8) if last < first else int(0.75 * len(wanted))
        )
        sides = np.where(np.arange(len(wanted)) < min(change, int(0.8 * len(wanted))), first, last)
        if not hole:
            self.unjoined.append(owner)
        patch, vertices = self._add_sweep([owner], sweep, start if hole else 0, sides, hole, digits)
        if hole and chain.blend:
            points = self.builder.positions
            near = np.unique(host.quads[(length(points[host.quads] - middle) < 2.4 * radius + chain.blend).any(axis=1)])
            self._fitted[owner].append(near)
            for each in around:
                self._fitted[each].append(vertices[length(points[vertices] - middle) < 2.6 * radius + chain.blend])

    def _distances(self, owners: Sequence[int], points: Floats) -> Floats:
        distances: Floats = np.min([self._solids(owner).measure(points)[0] for owner in owners], axis=0)
        return distances

    def _add_sweep(
        self, line: list[int], sweep: Sweep, start: int, sides: Ints, hole: Hole | None, digits: list[Floats] | None
    ) -> tuple[Patch, Ints]:
        """Add a tube through a line of chains, and then all that they carry."""
        builder, midline, tip = self.builder, self._on_midline(line[0]), self._chains[line[-1]]
        aspects = np.clip(2.6 - 1.5 * sweep.radii / self._girth, 1.25, 2.3)
        stations, samples = sweep.stations(start, 2 * np.pi * sweep.radii / sides * aspects)
        counts = sides[samples].tolist()
        heads = [child for child in self._children[line[-1]] if self._chains[child].role is ChainType.HEAD]
        template = HeadTemplate(self._body, heads[0]) if heads else None
        stalked = tip.eyes[0] if tip.role is ChainType.APPENDAGE and tip.eyes and tip.eyes[0].lids else None
        last_cap: CapSize | None = HEAD_CAP
        if template:
            keep = max(template.behind(stations), 0 if hole else 2)
            stations, counts, line = stations[:keep], counts[:keep], [*line, heads[0]]
        elif stalked:
            keep = max(int((length(stations.centres - centre_of(stalked)) > 1.2 * stalked.radii.max()).sum()), 2)
            stations, counts, last_cap = stations[:keep], counts[:keep], None
        else:
            dome, height = stations.dome(-1, counts[-1], _bulge(tip) * (0.7 if digits else 1))
            dome = dome[:1] if digits else dome
            stations, counts = joined(stations, dome), counts + counts[-1:] * len(dome)
            last_cap = self._digit_cap(len(digits), midline) if digits else square_cap(counts[-1])
        if not hole:
            dome, depth = stations.dome(0, counts[0], _bulge(self._chains[line[0]]))
            stations, counts = joined(dome, stations), counts[:1] * len(dome) + counts
        counts = _gradual(counts)

        if counts:
            rows = stations.rings(counts, None if midline else self._seam(line, stations, digits, template))
        else:
            rows = np.zeros((0, builder.table.shape[1]))
        if template:
            assert hole or counts
            loop = None if counts or not hole else aligned(builder, hole.loop, template.first_ring, midline)
            last = rows[-counts[-1] :] if counts else builder.table[loop]
            nearby = {line[-2], self._body.index[self._chains[line[-2]].parent or ""]}
            head_rows, head_counts = template.rows_from(last, [self._solids(each) for each in nearby])
            rows, counts = np.concatenate([rows, head_rows]), counts + head_counts
        elif last_cap:
            rows = np.concatenate([rows, filled_cap(rows[-counts[-1] :], last_cap, height, DOME_LATITUDE)])
        if hole:
            loop = aligned(builder, hole.loop, rows[: counts[0], POSITION], midline)
            between, more = bridge(builder, loop, rows[: counts[0]], 4)
            rows, counts, first_cap = np.concatenate([between, rows]), more + counts, None
        else:
            loop, first_cap = None, square_cap(counts[0])
            ring = np.roll(rows[: counts[0]][::-1], 1, axis=0)
            rows = np.concatenate([rows, filled_cap(ring, first_cap, depth, DOME_LATITUDE)])

        owners = rows[np.cumsum([0, *counts[:-1]]), OWNER].astype(int).tolist()
        islands = {each: builder.add_island(_DENSITIES.get(self._chains[each].role, 1.0)) for each in sorted({*owners})}
        patch, vertices = builder.add_tube(
            loop, rows, counts, (first_cap, last_cap), [islands[each] for each in owners], midline
        )
        for index, owner in enumerate(line):
            self._fitted[owner].append(
                vertices[
                    np.isin(builder.table[vertices, OWNER], line[max(index - 1, 0) : index + 2])
                    & (builder.table[vertices, FITTED] > 0)
                ]
            )
        if template:
            self._fitted[self._body.index[self._chains[line[-2]].parent or ""]].append(self._fitted[line[-1]][-1])
            template.add_features(builder, patch)
        if stalked:
            rim = vertices[-counts[-1] :]
            turns = np.exp(2j * np.pi * np.arange(len(rim)) / len(rim))
            uvs = np.column_stack([0.3 * turns.real, 3 * turns.imag])
            add_lids(builder, Hole(rim, uvs, None), stalked, midline)
            builder.shells.append((stalked, line[-1]))
        if digits:
            self._add_digits(patch, digits)
        self._add_carried(line, patch, template, stalked)
        return patch, vertices

    def _seam(
        self, line: Sequence[int], stations: Stations, digits: list[Floats] | None, template: HeadTemplate | None
    ) -> Floats:
        """Return the direction of the seam at a tube's end: under a head, beside the first digit, or on the underside."""
        profile = self._chains[line[-1]].profile
        if template:
            return template.throat(stations.tangents[-1])
        if digits:
            return unit(digits[0][0, POSITION] - digits[-1][0, POSITION]) if len(digits) > 1 else -profile.side_axis
        hidden = -np.eye(3)[1] if profile.underside is None else np.reshape(profile.underside, (-1, 3))[-1]
        return hidden - 0.05 * np.sign(stations.centres[-1, 0]) * np.eye(3)[0] - 0.02 * np.eye(3)[2]

    def _add_carried(
        self, line: Sequence[int], patch: Patch, template: HeadTemplate | None, done: SweptTube | None
    ) -> None:
        for owner in line:
            eyes = (
                template.eyes
                if template and owner == line[-1]
                else separated([e for e in self._chains[owner].eyes if e is not done])
            )
            for eye in eyes:
                self.builder.shells.append((eye, owner))
                side = float(centre_of(eye)[0] / eye.radii.max()) if patch.on_midline else 1.0
                if eye.lids and side > -1e-3:
                    add_socket(self.builder, patch, eye, side < 1e-3)
        limbs = [
            (child, line[max(index - 1, 0) : index + 2] if self._chains[child].blend else [owner])
            for index, owner in enumerate(line)
            for child in self._children[owner]
            if child not in line and not self._is_digit(child)
        ]
        exits = (
            np.array([self._exit(child, around) for child, around in limbs]).reshape(-1, 3)
            if len(limbs) > 1
            else np.zeros((len(limbs), 3))
        )
        order = sorted(range(len(limbs)), key=lambda i: self._chains[limbs[i][0]].role is ChainType.WING)
        for rank, index in enumerate(order):
            self._grow_limb(limbs[index][0], patch, limbs[index][1], exits[order[rank + 1 :]])

    def _exit(self, owner: int, around: Sequence[int]) -> Floats:
        """Return about where a limb leaves its host."""
        points = self._chains[owner].profile.points
        distances = np.maximum.accumulate(self._distances(around[len(around) // 2 :][:1], points))
        return np.array([np.interp(0, distances, axis) for axis in points.T])

    def _is_digit(self, owner: int) -> bool:
        """A thumb and a pincer's jaw grow as limbs do. Other fingers share the end of their hand."""
        finger = self._chains[owner]
        if finger.role is not ChainType.FINGER or finger.style:
            return False
        wrist, end = self._chains[self._body.index[finger.parent or ""]].joints[-2:]
        return bool(dot(finger.joints[0] - wrist, end - wrist) > 0.85 * dot(end - wrist, end - wrist))

    def _digits(self, owner: int) -> list[Floats]:
        """Return the nodes of a limb's toes or fingers, in a row."""
        toes = [tube for tube in self._chains[owner].tubes if tube.meshing is Meshing.BRANCH]
        fingers = [nodes_of(self._body, child) for child in self._children[owner] if self._is_digit(child)]
        return [*(nodes for tube in toes for nodes in nodes_of(self._body, owner, tube)), *fingers]

    @staticmethod
    def _digit_cap(count: int, midline: bool) -> CapSize:
        return (2 * count, 2) if midline else (2, count * (2 if count < 3 else 1))

    def _add_digits(self, patch: Patch, digits: list[Floats]) -> None:
        builder, cap = self.builder, patch.grids[-1]
        if patch.on_midline:
            digits = sorted(digits, key=lambda nodes: float(nodes[0, 0]))
        for index, nodes in enumerate(digits):
            offset, each = 2 * index + 1 - len(digits), len(cap.faces) // len(digits)
            if patch.on_midline and offset < 0:
                continue
            midline = patch.on_midline and not offset
            spans = (
                (range(2), range(2 * index, 2 * index + 2))
                if patch.on_midline
                else (range(each * index, each * (index + 1)), range(2))
            )
            hole, owner = cut(patch, cap, *spans), int(nodes[0, OWNER])
            sweep = Sweep(nodes, hinges_of(self._body, owner) if self._chains[owner].role is ChainType.FINGER else None)
            ahead = dot(
                sweep.centres - builder.positions[hole.loop].mean(axis=0), unit(sweep.centres[-1] - sweep.centres[0])
            )
            start = min(int((ahead < 0.55 * sweep.radii).sum()), int(0.7 * len(ahead)))
            stations = sweep.stations(start, 2.2 * sweep.radii)[0]
            dome, height = stations.dome(-1, len(hole.loop), 1.2)
            counts, size = [len(hole.loop)] * (len(stations) + len(dome)), square_cap(len(hole.loop))
            rows = joined(stations, dome).rings(counts, None if midline else -np.eye(3)[1])
            rows = np.concatenate([rows, filled_cap(rows[-counts[0] :], size, height, DOME_LATITUDE)])
            loop = aligned(builder, hole.loop, rows[: counts[0], POSITION], midline)
            builder.table[loop, FITTED] = 0
            builder.add_tube(loop, rows, counts, (None, size), [builder.add_island(1.3)] * len(counts), midline)

    def _grow_wing(self, owner: int, host: Patch, around: Sequence[int]) -> None:
        builder, rings = self.builder, wings.wing_rings(self._body, owner)
        sides = rings.shape[1]
        outside = self._distances(around, rings[:8, :, POSITION].reshape(-1, 3)).reshape(-1, sides) > 0
        start = max(min(int(np.argmax(np.append(outside.mean(axis=1) > 0.85, True))), 5), 1)
        root = rings[start - 1 : start + 1, :, POSITION].mean(axis=0)
        middle = root.mean(axis=0)

        def worth(faces: Floats) -> Floats:
            gaps = length(faces[:, None] - root).min(axis=1)
            return np.clip(0.9 - (gaps - gaps.min()) / (0.3 * self._girth), -0.5, 0.3)

        hole = best_hole(builder, host, middle, worth, on_midline=False)
        rows = rings[start if hole else 0 :].reshape(-1, rings.shape[2])
        counts = [sides] * (len(rows) // sides)
        rows = np.concatenate([rows, filled_cap(rows[-sides:], wings.CAP)])
        loop = first_cap = None
        if hole:
            loop = aligned(builder, hole.loop, rows[:sides, POSITION], on_midline=False)
            between, more = bridge(builder, loop, rows[:sides], 1)
            rows, counts = np.concatenate([between, rows]), more + counts
        else:
            self.unjoined.append(owner)
            rows, first_cap = (
                np.concatenate([rows, filled_cap(np.roll(rows[:sides][::-1], 1, axis=0), wings.CAP)]),
                wings.CAP,
            )
        builder.add_tube(
            loop, rows, counts, (first_cap, wings.CAP), [builder.add_island(0.7)] * len(counts), on_midline=False
        )


def _bulge(chain: Chain) -> float:
    return chain.profile.squash if chain.blend else chain.profile.caps


def _gradual(counts: list[int]) -> list[int]:
    """Enlarge rings until none has less than half as many sides as a neighbour."""
    for _ in range(2):
        for index in range(1, len(counts)):
            counts[index] = max(
                counts[index], 4 * -(-counts[index - 1] // 8) if counts[index - 1] > 2 * counts[index] else 0
            )
        counts = counts[::-1]
    return counts
