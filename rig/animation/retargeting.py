"""Keeps poses, clips and painted weights on their limbs when the names of controls and joints change.

What belonged to a part that has been removed is kept under a name that no rig has, `removed:IDENTITY:ENDING`, and is
given back if that same part returns. The window calls this on its own thread, so it grows no body.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.plan import chain_names
from beastwright.core.animation import Animation, Pose
from beastwright.core.creature import Creature
from beastwright.core.errors import PoolError
from beastwright.core.genes.part import Part
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.part_identity import by_place, identified, with_first_identities

_REMOVED = "removed:"

_Stems = Mapping[str, str]
"""The prefix of each part's control or joint names, by the part's identity."""


def retargeted(creature: Creature, before: Part, after: Part) -> Creature:
    """Return the creature with its animation and painted weights moved from one tree of identified parts to another.

    Its genome is left for the caller to replace.
    """
    rename = _renaming(_control_stems(before), _control_stems(after))
    animation = _with_poses(creature.animation, lambda pose: {rename(name): pose[name] for name in pose})
    bound, old, new = creature.bound, _joint_stems(before), _joint_stems(after)
    if bound and bound.paint and old != new:
        bound = bound._replace(paint=_with_joint_names(bound.paint, _renaming(old, new)))
    return replace(creature, animation=animation, bound=bound)


def transferred(animation: Animation, source: Genome, target: Genome) -> Animation:
    """Return one creature's animation for another's limbs. What belongs to a limb with no counterpart is left out."""
    theirs = with_first_identities(source)
    ours = identified(target.root, theirs, by_place)
    rename = _renaming(_control_stems(theirs, segments=False), _control_stems(ours, segments=False))

    def moved(pose: Pose) -> Pose:
        return {rename(name): pose[name] for name in pose if not rename(name).startswith(_REMOVED)}

    return _with_poses(animation, moved)


def of_removed_parts(pose: Pose) -> Pose:
    return {name: numbers for name, numbers in pose.items() if name.startswith(_REMOVED)}


def _with_poses(animation: Animation, change: Callable[[Pose], Pose]) -> Animation:
    return Animation(
        None if animation.pose is None else change(animation.pose),
        {name: change(pose) for name, pose in animation.poses.items()},
        {
            name: replace(clip, keys={frame: change(pose) for frame, pose in clip.keys.items()})
            for name, clip in animation.clips.items()
        },
    )


def _with_joint_names(paint: bytes, rename: Callable[[str], str]) -> bytes:
    """Only the list of names changes. The mesh packing module is not used, because importing it loads SciPy."""
    packed = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(paint)) as old, zipfile.ZipFile(packed, "w") as new:
            for entry in old.infolist():
                data = old.read(entry)
                if entry.filename == "facts.json":
                    facts = json.loads(data)
                    data = json.dumps(facts | {"joints": list(map(rename, facts["joints"]))}).encode()
                new.writestr(entry, data, compresslevel=1)
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError) as error:
        raise PoolError("This creature's painted weights are damaged. Clear its touch-ups in the Bind view.") from error
    return packed.getvalue()


def _joint_stems(root: Part) -> _Stems:
    stems: dict[str, str] = {}
    for chain in chain_names(root):
        stems |= {chain.identity: chain.name, **dict(chain.bones)}
    return stems


def _control_stems(root: Part, segments: bool = True) -> _Stems:
    """A control that turns one bone follows that bone. Without `segments`, only a leg's do."""
    stems: dict[str, str] = {}
    for chain in chain_names(root):
        stems[chain.identity] = chain.name
        bones = [identity for identity, _ in chain.bones]
        if chain.role is ChainType.HEAD:
            stems[f"{chain.identity}/look"] = chain.name.replace("head", "look")
        for mode in ("fk", "ik"):
            if chain.role is ChainType.LEG:
                stems |= {f"{bone}.{mode}": f"{name}_{mode}" for bone, name in chain.bones}
            elif segments and chain.role in (ChainType.ARM, ChainType.FINGER):
                turned = bones[:-1] if chain.role is ChainType.ARM else bones
                for number, bone in enumerate(turned, 1):
                    stems[f"{bone}.{mode}"] = f"{chain.name}_{mode}{number}of{len(turned)}"
    return stems


def _renaming(before: _Stems, after: _Stems) -> Callable[[str], str]:
    old_owners, new_owners = ({stem: identity for identity, stem in stems.items()} for stems in (before, after))

    @cache
    def rename(name: str) -> str:
        if name.startswith(_REMOVED):
            identity, _, ending = name.removeprefix(_REMOVED).partition(":")
            return after[identity] + ending if identity in after and identity not in before else name
        if owned := _owner(name, old_owners):
            identity, ending = owned
            return after[identity] + ending if identity in after else f"{_REMOVED}{identity}:{ending}"
        # A file may name a limb that its creature lacks. That name must not pass to a limb that it has.
        if (owned := _owner(name, new_owners)) and owned[0] in before:
            return f"{_REMOVED}unknown:{name}"
        return name

    return rename


def _owner(name: str, owners: Mapping[str, str]) -> tuple[str, str] | None:
    """Return the identity whose stem is the longest run of the name's first words, and the rest of the name."""
    stem = name
    while stem and stem not in owners:
        stem = stem.rpartition("_")[0]
    return (owners[stem], name.removeprefix(stem)) if stem else None
