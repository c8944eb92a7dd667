"""The commands of the control rig."""

from functools import cache

from bpy.props import EnumProperty, StringProperty
from bpy.types import Action, Context, Event, Object, Operator, OperatorProperties

from ..actions import assign
from ..creature_data import add_clip, clips_of
from .builder import CHAIN
from .clips import bake_to_skeleton, clip_to_controls, is_on_skeleton, play
from .description import ChainDescription, description_of, has_controls
from .posing import reset, take_rest_stance
from .snapping import snap, snap_with_keys


def rig_of(context: Context) -> Object:
    """Return the active object or its parent, whichever has controls, or else None."""
    active = context.object
    return next((each for each in (active, active and active.parent) if has_controls(each)), None)


def action_of(armature: Object) -> Action | None:
    return armature.animation_data.action if armature.animation_data else None


def selected_chains(context: Context, armature: Object) -> list[ChainDescription]:
    names = {bone.bone.get(CHAIN) for bone in context.selected_pose_bones or () if bone.id_data == armature}
    return [chain for name, chain in description_of(armature).chains.items() if name in names]


@cache
def _menu_items(names: tuple[str, ...]) -> list[tuple[str, str, str]]:
    """Blender does not copy the items of a menu that is made on demand, so the cache has to keep them alive."""
    return [(name, name, "") for name in names]


def _clip_items(_: OperatorProperties, context: Context | None) -> list[tuple[str, str, str]]:
    armature = context and rig_of(context)
    return _menu_items(tuple(clips_of(armature)) if armature else ())


class RigOperator(Operator):
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        return rig_of(context) is not None and context.mode in ("OBJECT", "POSE")


class BEASTWRIGHT_OT_snap(RigOperator):
    """Switch the selected limbs between IK and FK without moving them"""

    bl_idname, bl_label = "beastwright.snap", "Snap"
    to: EnumProperty(name="To", items=[("IK", "IK", ""), ("FK", "FK", "")])
    limb: StringProperty(
        name="Limb", description="The limb to switch, in place of the selection", options={"SKIP_SAVE"}
    )

    def execute(self, context: Context) -> set[str]:
        armature = rig_of(context)
        chosen = [self.limb] if self.limb else [chain.name for chain in selected_chains(context, armature)]
        if not (limbs := [limb for limb in description_of(armature).limbs if limb.name in chosen]):
            self.report({"ERROR"}, "Select a control of a leg, an arm or a finger.")
            return {"CANCELLED"}
        if context.scene.tool_settings.use_keyframe_insert_auto:
            snap_with_keys(context.scene, armature, limbs, self.to == "FK")
        else:
            snap(armature, limbs, self.to == "FK")
        return {"FINISHED"}


class BEASTWRIGHT_OT_reset_controls(RigOperator):
    """Stop playing the action, and put every control, setting and face slider at rest. The action is kept"""

    bl_idname, bl_label = "beastwright.reset_controls", "Bind Pose"

    def execute(self, context: Context) -> set[str]:
        armature = rig_of(context)
        _keep_action(armature)
        assign(armature, None)
        reset(armature)
        return {"FINISHED"}


class BEASTWRIGHT_OT_rest_stance(RigOperator):
    """Stop playing the action, and stand with the mouth shut and the wings as they rest. The action is kept"""

    bl_idname, bl_label = "beastwright.rest_stance", "Rest Stance"

    def execute(self, context: Context) -> set[str]:
        armature = rig_of(context)
        _keep_action(armature)
        assign(armature, None)
        take_rest_stance(armature)
        return {"FINISHED"}


class BEASTWRIGHT_OT_play_clip(RigOperator):
    """Make one of the creature's clips its action, and set the preview range to it"""

    bl_idname, bl_label, bl_property = "beastwright.play_clip", "Play Clip", "clip"
    clip: EnumProperty(name="Clip", items=_clip_items)

    def invoke(self, context: Context, _: Event) -> set[str]:
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        armature = rig_of(context)
        if not (action := clips_of(armature).get(self.clip)):
            self.report({"ERROR"}, "This creature has no clips.")
            return {"CANCELLED"}
        _keep_action(armature)
        play(context, armature, action)
        return {"FINISHED"}


class BEASTWRIGHT_OT_clip_to_controls(RigOperator):
    """Make a new action that plays the present clip with the controls, so that it can be edited"""

    bl_idname, bl_label = "beastwright.clip_to_controls", "Move Clip to Controls"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Play a clip first")
        action = RigOperator.poll(context) and action_of(rig_of(context))
        return bool(action and is_on_skeleton(action))

    def execute(self, context: Context) -> set[str]:
        armature = rig_of(context)
        play(context, armature, action := clip_to_controls(armature, action_of(armature)))
        self.report({"INFO"}, f"Made the action {action.name}.")
        return {"FINISHED"}


class BEASTWRIGHT_OT_bake_to_skeleton(RigOperator):
    """Make and play a new action that keys only the skeleton and the face, for a game engine"""

    bl_idname, bl_label = "beastwright.bake_to_skeleton", "Bake to Skeleton"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Animate the controls first")
        action = RigOperator.poll(context) and action_of(rig_of(context))
        return bool(action and not is_on_skeleton(action))

    def execute(self, context: Context) -> set[str]:
        armature = rig_of(context)
        _keep_action(armature)
        play(context, armature, action := bake_to_skeleton(context, armature))
        self.report({"INFO"}, f"Made the action {action.name}.")
        return {"FINISHED"}


def _keep_action(armature: Object) -> None:
    """An artist's own action joins the clips, so that it is saved and can be played again."""
    if (action := action_of(armature)) and action not in clips_of(armature).values():
        action.use_fake_user = True
        add_clip(armature, action.name, action)


OPERATORS = (
    BEASTWRIGHT_OT_snap,
    BEASTWRIGHT_OT_reset_controls,
    BEASTWRIGHT_OT_rest_stance,
    BEASTWRIGHT_OT_play_clip,
    BEASTWRIGHT_OT_clip_to_controls,
    BEASTWRIGHT_OT_bake_to_skeleton,
)
