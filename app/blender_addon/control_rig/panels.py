"""The control rig's panels in the sidebar of the 3D viewport."""

from bpy.types import Context, Panel

from ..mesh_objects import property_path
from . import versions
from .builder import CHAIN
from .description import ROOT, USE_CONTROLS, description_of
from .operators import action_of, rig_of, selected_chains
from .posing import SETTING_LABELS, controls_of, morphs_of, settings_of

_MOST_CHAINS = 6  # The settings of more selected chains would push the other panels out of view.


class RigPanel(Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Beastwright"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return rig_of(context) is not None


class BEASTWRIGHT_PT_clips(RigPanel):
    bl_label = "Clips"

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, rig_of(context)
        action = action_of(armature)
        layout.operator("beastwright.play_clip", text=action.name if action else "Play Clip", icon="ACTION")
        column = layout.column(align=True)
        column.operator("beastwright.clip_to_controls")
        column.operator("beastwright.bake_to_skeleton")
        row = layout.row(align=True)
        row.operator("beastwright.reset_controls")
        row.operator("beastwright.rest_stance")


class BEASTWRIGHT_PT_controls(RigPanel):
    bl_label = "Controls"

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, rig_of(context)
        root = armature.pose.bones[ROOT]
        layout.prop(root, f'["{USE_CONTROLS}"]', text=SETTING_LABELS[USE_CONTROLS], slider=True)
        if not root[USE_CONTROLS]:
            layout.label(text="The controls are off.", icon="INFO")
        if not (chains := selected_chains(context, armature)):
            layout.label(text="Select a control in Pose mode.")
        controls = controls_of(armature)
        for chain in chains[:_MOST_CHAINS]:
            own = [control for control in controls if control.bone[CHAIN] == chain.name]
            settings = [(control, name) for control in own for name in settings_of(control) if name != USE_CONTROLS]
            if settings:
                column = layout.column(align=True)
                column.label(text=chain.name)
                for control, name in settings:
                    column.prop(control, f'["{name}"]', text=SETTING_LABELS[name], slider=True)
        if any(chain.has_ik for chain in chains):
            row = layout.row(align=True)
            for side in ("IK", "FK"):
                row.operator("beastwright.snap", text=f"Snap to {side}", icon="SNAP_ON").to = side


class BEASTWRIGHT_PT_face(RigPanel):
    bl_label = "Face"

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = rig_of(context)
        return armature is not None and bool(morphs_of(armature))

    def draw(self, context: Context) -> None:
        """If controls of some heads are selected, it shows only those heads. A bound mesh has its own shape keys."""
        armature = rig_of(context)
        faces, morphs = description_of(armature).faces, morphs_of(armature)
        selected = {chain.name for chain in selected_chains(context, armature)}
        shown = [face for face in faces if face.head in selected] or faces
        own = {name: name for name in morphs if not any(name in face.morphs for face in faces)}
        for title, labels in (*((face.head if faces[1:] else "", face.morphs) for face in shown), ("", own)):
            column, present = self.layout.column(align=True), [name for name in labels if name in morphs]
            if title and present:
                column.label(text=title)
            for name in present:
                column.prop(armature, property_path(name), text=labels[name], slider=True)


class BEASTWRIGHT_PT_collections(RigPanel):
    bl_label = "Show"

    def draw(self, context: Context) -> None:
        versions.draw_collections(self.layout.grid_flow(row_major=True, columns=2, align=True), rig_of(context))


PANELS = (BEASTWRIGHT_PT_clips, BEASTWRIGHT_PT_controls, BEASTWRIGHT_PT_collections, BEASTWRIGHT_PT_face)
