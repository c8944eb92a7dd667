"""Keeps poses, clips and painted weights on their limbs when the names of controls and joints change.

What belonged to a part that has been removed is kept under a name that no rig has, `removed:IDENTITY:ENDING`, and is
given back if that same part returns. The window calls this on its own thread, so it grows no body.
"""

import io
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from beastwright.core.anatomy.body import ChainType, side_of
from beastwright.core.anatomy.facial_features import split_face_name
from beastwright.core.anatomy.plan import chain_names, plan_of
from beastwright.core.anatomy.registry import DEFINITIONS
from beastwright.core.anatomy.sockets import ChainNames
from beastwright.core.animation import Animation, Pose
from beastwright.core.creature import Creature
from beastwright.core.errors import PoolError
from beastwright.core.genes.joint_offsets import JointOffsets, joint_offsets
from beastwright.core.genes.part import Part
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.part_identity import by_place, identified, with_first_identities

_REMOVED = "removed:"


class _Stem(NamedTuple):
    name: str
    """The names of a part's controls or joints start with this."""
    paired: bool


_Stems = Mapping[str, _Stem]
"""The keys are the identities of parts."""


def retargeted(creature: Creature, before: Part, after: Part) -> Creature:
    """Return the creature with its animation, painted weights and moved joints taken from one tree of identified parts
    to another.

    Its genome's root is left for the caller to replace.
    """
    rename = _renaming(_control_stems(before), _control_stems(after))
    animation = _with_poses(creature.animation, lambda pose: {rename(name): pose[name] for name in pose})
    bound, old, new = creature.bound, _joint_stems(before), _joint_stems(after)
    if bound and bound.paint and old != new:
        bound = bound._replace(paint=_with_joint_names(bound.paint, _renaming(old, new)))
    genome = replace(creature.genome, joint_offsets=_with_offset_names(creature.genome, _renaming(old, new)))
    return replace(creature, genome=genome, animation=animation, bound=bound)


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


def _with_offset_names(genome: Genome, rename: Callable[[str], str]) -> JointOffsets:
    renamed = {rename(name): offset for name, offset in genome.joint_offsets}
    return joint_offsets({name: offset for name, offset in renamed.items() if not name.startswith(_REMOVED)})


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
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, TypeError, AttributeError) as error:
        raise PoolError("This creature's painted weights are damaged. Clear its touch-ups in the Bind view.") from error
    return packed.getvalue()


def _chains(root: Part) -> Iterator[tuple[ChainNames, bool]]:
    """Yield each chain's names, and whether it has a twin. A copy of a part is known by its number, wherever it is."""
    yield from ((chain, False) for chain in chain_names(root) if chain.role is ChainType.TORSO)
    copies = Counter[str]()
    for instance in plan_of(root).instances:
        copies[identity := instance.part.identity] += 1
        numbered = replace(instance, identity=f"{identity}#{copies[identity]}")
        yield from ((chain, bool(instance.side)) for chain in DEFINITIONS[instance.type_name].chains(numbered, root))


def _joint_stems(root: Part) -> _Stems:
    return {
        identity: _Stem(name, paired)
        for chain, paired in _chains(root)
        for identity, name in ((chain.identity, chain.name), *chain.bones)
    }


def _control_stems(root: Part, segments: bool = True) -> _Stems:
    """A control that turns one bone follows that bone. Without `segments`, only a leg's do."""
    stems: dict[str, _Stem] = {}
    for chain, paired in _chains(root):
        names, bones = {chain.identity: chain.name}, [identity for identity, _ in chain.bones]
        if chain.role is ChainType.HEAD:
            names[f"{chain.identity}/look"] = chain.name.replace("head", "look")
        for mode in ("fk", "ik"):
            if chain.role is ChainType.LEG:
                names |= {f"{bone}.{mode}": f"{name}_{mode}" for bone, name in chain.bones}
            elif segments and chain.role in (ChainType.ARM, ChainType.FINGER):
                turned = bones[:-1] if chain.role is ChainType.ARM else bones
                for number, bone in enumerate(turned, 1):
                    names[f"{bone}.{mode}"] = f"{chain.name}_{mode}{number}of{len(turned)}"
        stems |= {identity: _Stem(name, paired) for identity, name in names.items()}
    return stems


def _renaming(before: _Stems, after: _Stems) -> Callable[[str], str]:
    old_owners, new_owners = ({stem.name: identity for identity, stem in stems.items()} for stems in (before, after))

    def placed(identity: str, ending: str) -> str:
        """A single part stands for the left one of a pair, and the right one's work waits for it to be a pair again."""
        stem, side = after.get(identity), side_of(ending)
        if stem is None or (side == "_R" and not stem.paired):
            return f"{_REMOVED}{identity}:{ending}"
        return stem.name + ending.removesuffix(side) + (side or "_L") * stem.paired

    @cache
    def rename(name: str) -> str:
        if face := split_face_name(name):
            return f"{rename(face[0])}_{face[1]}"
        if name.startswith(_REMOVED):
            identity, _, ending = name.removeprefix(_REMOVED).partition(":")
            was_absent = identity not in before or (side_of(ending) == "_R" and not before[identity].paired)
            return placed(identity, ending) if was_absent else name
        if owned := _owner(name, old_owners):
            return placed(*owned)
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
