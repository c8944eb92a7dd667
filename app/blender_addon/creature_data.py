"""What a .blend file remembers about an imported creature, in custom properties."""

import json
from typing import Any

import bpy

ROLE = "beastwright_role"
"""An object that is never part of a sculpt has this key: a lower level of detail, or a clip's obstacles."""
_SOURCE, _CLIPS, _CLIP_NAME = "beastwright", "beastwright_clips", "beastwright_clip"


def mark_creature(collection: Any, armature: Any, name: str, document: dict[str, Any] | None) -> None:
    """`document` is the creature that the GLB embeds, if it embeds one. A copy of the armature keeps the mark."""
    for owner in filter(None, (collection, armature)):
        owner[_SOURCE] = {"name": name, "document": json.dumps(document), "rigged": armature is not None}


def name_of(creature: Any) -> str:
    return str(creature[_SOURCE]["name"])


def document_of(creature: Any) -> Any:
    return json.loads(creature[_SOURCE]["document"])


def creatures_in(scene: Any) -> list[Any]:
    """Each creature is an armature, or a collection if it was exported without its rig."""
    marked = (each for each in scene.collection.children_recursive if _SOURCE in each)
    return [each for each in scene.objects if _SOURCE in each] + [each for each in marked if not _is_rigged(each)]


def creature_of(member: Any) -> Any:
    """Return the creature that carries or deforms an object, or else the only one in its collection, or else None."""
    lineage = []
    while member:
        lineage.append(member)
        member = member.parent
    deformers = [each.object for thing in lineage for each in thing.modifiers if each.type == "ARMATURE"]
    if found := next((each for each in (*deformers, *lineage) if each and _SOURCE in each), None):
        return found
    for collection in (each for each in bpy.data.collections if _SOURCE in each):
        if any(collection.all_objects.get(each.name) == each for each in lineage):
            held = (
                [each for each in collection.all_objects if _SOURCE in each] if _is_rigged(collection) else [collection]
            )
            return held[0] if len(held) == 1 else None
    return None


def armature_of(creature: Any) -> Any:
    """Return None for a creature that was exported without its rig."""
    return creature if _is_rigged(creature) else None


def _is_rigged(marked: Any) -> bool:
    return bool(marked[_SOURCE]["rigged"])


def add_clip(owner: Any, name: str, action: Any) -> None:
    action[_CLIP_NAME] = name
    if _CLIPS not in owner:
        owner[_CLIPS] = {}
    owner[_CLIPS][str(len(owner[_CLIPS]))] = action


def clips_of(owner: Any) -> dict[str, Any]:
    """Return an object's actions by the names of their clips, without those that have been deleted."""
    return {action[_CLIP_NAME]: action for action in owner.get(_CLIPS, {}).values() if action}
