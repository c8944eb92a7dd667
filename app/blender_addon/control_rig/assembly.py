"""Builds the whole control rig on an imported armature."""

from typing import Any

from bpy.types import Object

from .builder import RigBuilder
from .clips import mark_skeleton_clips
from .description import ChainDescription, parse, store
from .fk_chains import add_fk_chain, add_fold, add_jaw_stops, add_root
from .heads import add_gaze
from .limbs import add_grip, add_limb, add_twist
from .scaling import note_size
from .splines import BEND_TOTALS, add_spline

_BUILT_WITH_CARRIER = ("head", "toes")


def build(armature: Object, fields: dict[str, Any]) -> None:
    """`fields` is the export's description of the rig. The armature has to be the active object, in Object mode."""
    description = parse(fields)
    rig = RigBuilder(armature, description)
    add_root(rig)
    for chain in description.chains.values():
        _add_chain(rig, chain)
    for face in description.faces:
        if face.eyes:
            add_gaze(rig, face)
    rig.finish()
    store(armature, fields)
    note_size(armature)
    armature.show_in_front = True
    mark_skeleton_clips(armature)


def _add_chain(rig: RigBuilder, chain: ChainDescription) -> None:
    if chain.type in BEND_TOTALS:
        add_spline(rig, chain)
    elif chain.has_ik:
        add_limb(rig, chain)
    elif chain.twist:
        add_twist(rig, chain)
    elif chain.type not in _BUILT_WITH_CARRIER:
        add_fk_chain(rig, chain, chain.parent)
    if chain.limits:
        add_jaw_stops(rig, chain)
    if chain.type == "wing" and chain.fold:
        add_fold(rig, chain)
    if fingers := rig.description.on(chain, "finger"):
        add_grip(rig, chain, fingers)
