"""Estimates how each gene moves a body's ellipsoids and joints, and turns amounts of those changes into genes."""

import math
import re
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from beastwright.core.genetics.schema import gene_of
from beastwright.core.vectors import Floats
from beastwright.rig.fitting.candidate import FitCandidate, Genes, proxy_of
from beastwright.rig.fitting.ellipsoid_proxy import Pieces
from beastwright.rig.fitting.gauss_newton import Prior
from beastwright.rig.fitting.kinematics import Kinematics
from beastwright.rig.fitting.proxy_body import Changes, ProxyBody

_SIZES = "(width|length|breadth)"
_MAIN = re.compile(
    rf"torso\.(girth|(lower|middle|upper)\.(width|breadth))|(neck|tail|body\.\d)\.{_SIZES}|head\.(size|width)"
    rf"|head\.(muzzle|ear)\.length|(body\.\d\.)?(leg|arm|tentacle)\.\d\.{_SIZES}|(wing|fin)\.\d\.(length|chord|width)"
    r"|tail\.(brush|blunt|tip\.(width|length))|leg\.\d\.taper|wing\.\d\.segment\.\d\.length"
)
_FINE = re.compile(
    rf"torso\.(arch|(lower|upper)\.length|hump\.\d\.(place|breadth))|head\.(length|breadth|pitch|cheeks)|neck\.pitch"
    rf"|head\.(muzzle\.(width|breadth|point|bridge)|ear\.(width|splay)|horn\.0\.(length|width|sweep|splay|curl))"
    r"|head\.(tusk|trunk|mandible|antenna)\.length|(shell|crest)\.(width|length|breadth)|crest\.reach"
    r"|neck\.segment\.\d\.(width|breadth)|tail\.(pitch|curl|segment\.\d\.(width|breadth))|body\.\d\.(waist|swell)"
    rf"|leg\.\d\.(place|sprawl|crouch|foot\.(reach|{_SIZES}))|(leg|arm|wing)\.\d\.segment\.\d\.(trailing\.length|{_SIZES})"
    rf"|(arm|wing|fin)\.\d\.(place|taper|sweep|width|breadth|scallop|hand\.{_SIZES})"
)
_OF_THE_CARRIAGE, _OF_THE_LEGS = (".arch", ".pitch", ".curl"), (".sprawl", ".crouch")
_LOCAL = re.compile(r"(?:(head|neck)|tail|(?:leg|arm|wing|fin|tentacle)\.\d)(?=\.|$)")
_HOLDS_THE_TORSO = re.compile(r"leg\.\d\.(length|place|sprawl|crouch)")
_NUDGE = 0.04
_JUMP = 5.0  # A shape that moves faster than this many lengths of the spine has been rearranged.
_RATIO_SPREAD, _SEGMENT_SPREAD, _OTHER_SPREAD = 0.3, 0.2, 0.25
_SPREADS = {"tail.length": 0.6, "tail.width": 0.35, "neck.length": 0.4, "tail.pitch": 0.4, "tail.curl": 0.6}


def open_genes(candidate: FitCandidate, fine: bool) -> list[str]:
    """Return the genes to fit. Those of the stance are left alone where the mesh does not show it."""
    keys = [key for key in candidate.genes if _MAIN.fullmatch(key) or (fine and _FINE.fullmatch(key))]
    seated = candidate.stance in ("sitting", "lying", "rearing")
    closed = (_OF_THE_CARRIAGE if seated or candidate.pitched else ()) + (_OF_THE_LEGS if seated else ())
    return [key for key in keys if not key.endswith(closed)]


@dataclass(frozen=True, eq=False)
class GeneSlopes:
    """The slopes are in lengths of the spine, for a gene's logarithm or its value, and can serve a similar body."""

    keys: list[str]
    pieces: Pieces
    """Their centres are measured from their chains' first joints."""
    offsets: Floats

    def changes(self, proxy: ProxyBody, kinematics: Kinematics) -> Changes:
        spine = proxy.body.chains[0].profile_length
        joints = np.tensordot(kinematics.ancestors, self.offsets * spine, 1)
        found = []
        for key, piece in proxy.pieces.items():
            known = self.pieces.get(key, np.zeros((1, 4, 3, len(self.keys)), np.float32))
            slopes = known[np.linspace(0, len(known) - 1, len(piece)).round().astype(int)] * np.float32(spine)
            slopes[:, 0] += joints[proxy.skeleton.chains[key[0]][0]]
            found.append(slopes)
        return Changes(np.concatenate(found), joints)

    def prior(self, candidate: FitCandidate, reach: float) -> Prior:
        """Hold the genes near their initial values, and within `reach` of their present ones."""
        means = [_amount(key, candidate.genes, float(candidate.initial[key])) for key in self.keys]
        bounds = [[_amount(key, candidate.genes, limit) for limit in gene_of(key).limits] for key in self.keys]
        stiffness = np.diag([_spread(key) ** -2 for key in self.keys])
        return Prior(np.array(means), stiffness, np.clip(np.transpose(bounds), -reach, reach))


def gene_slopes(genes: Genes, proxy: ProxyBody, keys: list[str]) -> GeneSlopes:
    """Take finite differences. Genes of different limbs are nudged in one build, because each moves only its own."""
    pieces, offsets = _relative(proxy)
    groups: dict[str, list[str]] = {}
    for key in keys:
        groups.setdefault("" if _HOLDS_THE_TORSO.fullmatch(key) else _limb_of(key), []).append(key)
    builds = [{"": key} for key in groups.pop("", [])]
    builds += [
        {limb: key for limb, key in zip(groups, row, strict=True) if key} for row in zip_longest(*groups.values())
    ]
    limbs = {chain.name: _limb_of(chain.part) for chain in proxy.body.chains}
    slopes = {name: np.zeros((*piece.shape, len(keys)), np.float32) for name, piece in pieces.items()}
    steps = np.zeros((*offsets.shape, len(keys)))
    for build in builds:
        nudges = {
            key: _NUDGE * (1 if _amount(key, genes, gene_of(key).limits[1]) > _NUDGE else -1) for key in build.values()
        }
        others, moved = _relative(proxy_of(moved_genes(genes, nudges)))
        for name, joints in proxy.skeleton.chains.items():
            if key := build.get("", build.get(limbs[name], "")):
                steps[joints, :, keys.index(key)] = _slope(moved[joints] - offsets[joints], nudges[key])
        for piece, other in others.items():
            key = build.get("", build.get(limbs[piece[0]], ""))
            if key and piece in pieces and other.shape == pieces[piece].shape:
                slopes[piece][..., keys.index(key)] = _slope(other - pieces[piece], nudges[key])
    return GeneSlopes(keys, slopes, steps)


def moved_genes(genes: Genes, amounts: dict[str, float]) -> Genes:
    moved = dict(genes)
    for key, amount in amounts.items():
        gene, value = gene_of(key), float(genes[key])
        value += math.expm1(amount) * (value if gene.by_ratio else 1)
        moved[key] = min(max(round(value, 4), gene.limits[0]), gene.limits[1])
    return moved


def _amount(key: str, genes: Genes, wanted: float) -> float:
    value = float(genes[key])
    return math.log(wanted / value if gene_of(key).by_ratio else max(1 + wanted - value, 0.3))


def _spread(key: str) -> float:
    usual = _SEGMENT_SPREAD if "segment" in key else _RATIO_SPREAD if gene_of(key).by_ratio else _OTHER_SPREAD
    return _SPREADS.get(key, usual)


def _limb_of(key: str) -> str:
    """Return an empty string for what belongs to the torso. A neck counts as its head's."""
    match = _LOCAL.match(key)
    return "" if not match else "head" if match[1] else match[0]


def _slope(change: Floats, nudge: float) -> Floats:
    return change * bool(np.abs(change).max() < _JUMP * _NUDGE) / math.expm1(nudge)


def _relative(proxy: ProxyBody) -> tuple[Pieces, Floats]:
    """Return the shapes and the joints' offsets in lengths of the spine."""
    spine, skeleton = proxy.body.chains[0].profile_length, proxy.skeleton
    first = np.eye(4, 1)
    pieces = {
        key: (piece - first * skeleton.positions[skeleton.chains[key[0]][0]]) / spine
        for key, piece in proxy.pieces.items()
    }
    return pieces, skeleton.offsets / spine
