"""What a .blend file remembers about an imported creature, in custom properties."""

import json
from typing import Any

import bpy

ROLE = "beastwright_role"
"""An object that is never part of a sculpt has this key: a lower level of detail, or a clip's obstacles."""
_SOURCE, _CLIPS, _CLIP_NAME = "beastwright", "beastwright_clips", "beastwright_clip"


def mark_creature(collection: Any, name: str, document: dict[str, Any] | None) -> None:
    """`document` is the creature that the GLB embeds, if it embeds one."""
    collection[_SOURCE] = {"name": name, "document": json.dumps(document)}


def name_of(creature: Any) -> str:
    return str(creature[_SOURCE]["name"])


def document_of(creature: Any) -> Any:
    return json.loads(creature[_SOURCE]["document"])


def creatures_in(scene: Any) -> list[Any]:
    """Each creature is a collection."""
    return [each for each in scene.collection.children_recursive if _SOURCE in each]


def creature_of(member: Any) -> Any:
    """Return the creature whose collection holds an object or one of its parents, or else None."""
    creatures = [each for each in bpy.data.collections if _SOURCE in each]
    while member:
        if found := next((each for each in creatures if each.all_objects.get(member.name) == member), None):
            return found
        member = member.parent
    return None


def armature_of(creature: Any) -> Any:
    """Return None for a creature that was exported without its rig."""
    return next((each for each in creature.all_objects if each.type == "ARMATURE"), None)


def add_clip(owner: Any, name: str, action: Any) -> None:
    action[_CLIP_NAME] = name
    if _CLIPS not in owner:
        owner[_CLIPS] = {}
    owner[_CLIPS][str(len(owner[_CLIPS]))] = action


def clips_of(owner: Any) -> dict[str, Any]:
    """Return an object's actions by the names of their clips, without those that have been deleted."""
    return {action[_CLIP_NAME]: action for action in owner.get(_CLIPS, {}).values() if action}
