"""Finds what can move on each face, and names its morph targets."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.geometry.primitives import Membrane, Ornament, SweptTube
from beastwright.core.anatomy.geometry.transform import IDENTITY, MIRRORING, Transform
from beastwright.core.vectors import Floats, cross, unit

MORPH_LABELS = {
    "blink_L": "Blink L", "blink_R": "Blink R", "eyes_wide": "Eyes wide", "squint": "Squint",
    "brow_up": "Brow up", "brow_down": "Brow down", "snarl": "Snarl", "smile": "Smile", "frown": "Frown",
    "nostrils_flare": "Nostrils", "cheeks_puff": "Cheeks", "tongue_out": "Tongue out", "beak_lift": "Beak lift",
    "eyes_bulge": "Eyes bulge", "eyes_sink": "Eyes sink",
    "mandibles_open": "Mandibles open", "mandibles_close": "Mandibles shut", "frill_flare": "Frill flare",
    "frill_fold": "Frill fold", "breathe": "Breathe", "belly_lift": "Belly lift",
}  # fmt: skip
TORSO_MORPHS = ("breathe", "belly_lift")
"""A creature has one of each, which are listed with its first face."""
EYES_TURN, TONGUE_TURN = "eyes_turn", "tongue_turn"
_ON_MIDLINE = 0.05  # This is a fraction of an eye's radius.


class Eye(NamedTuple):
    owner: int
    rank: int
    """This is its index among the eyes of its chain."""
    tube: SweptTube
    side: int
    """It is on the left of its face (1), on the right (-1) or in the middle."""


@dataclass(eq=False)
class FaceFeatures:
    """A face also has what grows on its head and neck. What is on no head belongs to the first face."""

    head: Chain | None
    prefix: str
    """It starts the names of the morph targets. It is empty for the first face."""
    jaw: Chain | None = None
    eyes: list[Eye] = field(default_factory=list)
    compound_eyes: list[Eye] = field(default_factory=list)
    """These have no lids or pupils, and are not among `eyes`."""
    mandibles: list[tuple[int, SweptTube]] = field(default_factory=list)
    frills: list[tuple[int, Membrane]] = field(default_factory=list)
    browed: bool = False

    @property
    def frame(self) -> Transform:
        """Return the head's frame, with +X to its own left."""
        frame = self.head.face.frame if self.head and self.head.face else IDENTITY
        return frame if frame.handedness > 0 else MIRRORING.then(frame)

    @property
    def morphs(self) -> list[str]:
        """Return the names of its morph targets, without the prefix."""
        face, sides = self.head.face if self.head else None, [eye.side for eye in self.eyes]
        beaked = bool(face and face.beaked)
        present = {
            ("blink_L",): max(sides, default=-1) >= 0,
            ("blink_R",): min(sides, default=1) <= 0,
            ("eyes_wide", "squint"): self.eyes,
            ("eyes_bulge", "eyes_sink"): self.compound_eyes,
            ("brow_up", "brow_down"): self.browed,
            ("snarl",): self.jaw and not beaked,
            ("smile", "frown"): self.jaw,
            ("nostrils_flare",): face and face.nose is not None and not beaked,
            ("cheeks_puff",): face,
            ("tongue_out",): self.jaw,
            ("beak_lift",): beaked,
            ("mandibles_open", "mandibles_close"): self.mandibles,
            ("frill_flare", "frill_fold"): self.frills,
            TORSO_MORPHS: not self.prefix,
        }
        return [name for names, has in present.items() if has for name in names]


def own_jaw(body: Body, head: Chain) -> Chain | None:
    """A mouth that was added to a head is not its jaw."""
    return next((jaw for jaw in body.on(head, ChainType.JAW) if jaw.part == f"{head.part}.jaw"), None)


def faces_of(body: Body) -> list[FaceFeatures]:
    """A body with no head has one face too."""
    heads = sorted(body.having(ChainType.HEAD), key=lambda head: head.name != "head")
    faces = [
        FaceFeatures(head, f"{head.name}_" if rank else "", own_jaw(body, head)) for rank, head in enumerate(heads)
    ]
    homes = {name: face for head, face in zip(heads, faces, strict=True) for name in (head.name, head.parent)}
    faces = faces or [FaceFeatures(None, "")]
    for owner, chain in enumerate(body.chains):
        face = homes.setdefault(chain.name, homes.get(chain.parent, faces[0]))
        for rank, tube in enumerate(chain.eyes):
            if tube.lids:
                across = float(face.frame.inverse().point(np.asarray(tube.globe))[0]) * face.frame.scale
                side = int(np.sign(across)) * bool(abs(across) > _ON_MIDLINE * tube.radii.max())
                face.eyes.append(Eye(owner, rank, tube, side))
                face.browed |= chain is face.head
            else:
                face.compound_eyes.append(Eye(owner, rank, tube, 0))
        face.mandibles += [(owner, each) for each in chain.tubes if _is_a(each, "mandible") and each.points.ndim == 2]
        face.frills += [(owner, each) for each in chain.membranes if _is_a(each, "frill", "plume")]
    return faces


def eye_axes(eye: SweptTube) -> Floats:
    """Return the rows (3, 3) that point to an eye's left, up, and along its line of sight."""
    gaze = unit(eye.points[-1] - np.asarray(eye.globe))
    return np.array([eye.side_axis, cross(gaze, eye.side_axis), gaze])


def split_face_name(name: str) -> tuple[str, str] | None:
    """Split the name of a further head's face control into the head's name and the first face's name for it."""
    for word in (*MORPH_LABELS, EYES_TURN, TONGUE_TURN):
        if name.endswith(f"_{word}"):
            return name.removesuffix(f"_{word}"), word
    return None


def _is_a(ornament: Ornament, *type_names: str) -> bool:
    return isinstance(ornament.part, str) and ornament.part.rstrip(".0123456789").endswith(type_names)
