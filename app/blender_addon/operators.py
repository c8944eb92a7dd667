"""The add-on's commands for importing and sending, their menu entries, and their panel."""

import textwrap
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from . import inbox, sculpt_mode
from .creature_data import armature_of, document_of, name_of
from .engine_export import export_for_engine
from .errors import AddonError
from .import_creature import import_creature
from .sculpt import build_sculpt
from .sculpt_objects import chosen_creature

_CHECK_SECONDS = 1.0
_CHARACTER_PIXELS, _PANEL_MARGIN = 6.5, 60
_waiting: list[Path] = []  # These sculpts have been sent, and have no answer yet.


class BEASTWRIGHT_OT_import(bpy.types.Operator, ImportHelper):
    """Import a creature that Beastwright exported, as quads on a control rig"""

    bl_idname, bl_label = "import_scene.beastwright", "Import Beastwright Creature"
    bl_options: ClassVar = {"REGISTER", "UNDO"}

    filter_glob: StringProperty(default="*.glb;*.gltf", options={"HIDDEN"})
    controls: BoolProperty(name="Control Rig", description="Add the controls of the Pose view", default=True)

    def execute(self, context: Any) -> set[str]:
        try:
            creature = import_creature(context, self.filepath, self.controls)
        except AddonError as error:
            return _refused(self, error)
        self.report({"INFO"}, f"Imported {creature.collection.name}")
        return {"FINISHED"}


class BEASTWRIGHT_OT_send(bpy.types.Operator):
    """Bind the creature's visible meshes, and any others that are selected, to the creature in Beastwright"""

    bl_idname, bl_label = "beastwright.send", "Send to Beastwright"
    bl_options: ClassVar = {"UNDO"}  # It leaves and enters Sculpt mode, which the history has to know.

    def execute(self, context: Any) -> set[str]:
        try:
            creature = chosen_creature(context)
            if not (document_of(creature) and armature_of(creature)):
                raise AddonError(
                    f"{name_of(creature)} was exported without its source or its rig, so it cannot be sent back. "
                    "Use File > Export > Beastwright Sculpt, and bind that file."
                )
            sculpt = build_sculpt(context, creature)
            _waiting.append(inbox.post(name_of(creature), sculpt.content))
        except AddonError as error:
            return _refused(self, error)
        waits = f"The sculpt of {name_of(creature)} ({sculpt.contents}) waits in the inbox until Beastwright takes it."
        _show_status(text := " ".join([waits, *sculpt.notes]))
        self.report({"WARNING" if sculpt.notes else "INFO"}, text)
        if not bpy.app.timers.is_registered(check_inbox):
            bpy.app.timers.register(check_inbox, first_interval=_CHECK_SECONDS, persistent=True)
        return {"FINISHED"}


class BEASTWRIGHT_OT_export(bpy.types.Operator, ExportHelper):
    """Save the creature's visible meshes, and any others that are selected, for Beastwright to bind"""

    bl_idname, bl_label = "export_scene.beastwright", "Export Beastwright Sculpt"
    bl_options: ClassVar = {"UNDO"}
    filename_ext = ".glb"

    filter_glob: StringProperty(default="*.glb", options={"HIDDEN"})

    def execute(self, context: Any) -> set[str]:
        try:
            sculpt = build_sculpt(context, chosen_creature(context))
            inbox.write_whole(Path(self.filepath), sculpt.content)
        except AddonError as error:
            return _refused(self, error)
        self.report({"WARNING" if sculpt.notes else "INFO"}, " ".join([f"Saved {sculpt.contents}.", *sculpt.notes]))
        return {"FINISHED"}


class BEASTWRIGHT_OT_export_for_engine(bpy.types.Operator, ExportHelper):
    """Save the creature for a game engine, with its deform bones, shape keys, textures and clips, and no controls"""

    bl_idname, bl_label = "export_scene.beastwright_engine", "Export for an Engine"
    bl_options: ClassVar = {"UNDO"}

    filter_glob: StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})
    file_format: EnumProperty(name="Format", items=[("GLB", "GLB", ""), ("FBX", "FBX", "")])
    clips: EnumProperty(
        name="Clips",
        items=[
            ("ACTIVE", "Active Action", "The action that the creature plays now"),
            ("ALL", "All", "Every imported or baked clip. This can take minutes"),
        ],
    )

    @property
    def filename_ext(self) -> str:
        return f".{self.file_format.lower()}"

    def execute(self, context: Any) -> set[str]:
        path = Path(bpy.path.ensure_ext(self.filepath, self.filename_ext))
        try:
            count = export_for_engine(context, chosen_creature(context), path, self.clips == "ALL")
        except AddonError as error:
            return _refused(self, error)
        self.report({"INFO"}, f"Saved {path.name}, with {count} {'clip' if count == 1 else 'clips'}.")
        return {"FINISHED"}


class BEASTWRIGHT_PT_creature(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category, bl_label = "VIEW_3D", "UI", "Beastwright", "Creature"

    def draw(self, context: Any) -> None:
        self.layout.operator(BEASTWRIGHT_OT_import.bl_idname, text="Import Creature", icon="IMPORT")
        self.layout.operator(BEASTWRIGHT_OT_send.bl_idname, icon="EXPORT")
        self.layout.operator(BEASTWRIGHT_OT_export_for_engine.bl_idname, icon="FILE_3D")
        width = (context.region.width / context.preferences.system.ui_scale - _PANEL_MARGIN) / _CHARACTER_PIXELS
        lines = self.layout.column(align=True)
        lines.scale_y = 0.75
        for line in textwrap.wrap(context.window_manager.beastwright_status, max(int(width), 10)):
            lines.label(text=line, translate=False)


def check_inbox() -> float | None:
    """Show the window's answers. Blender calls this again after the seconds that it returns."""
    for sculpt in _waiting[:]:
        if (answer := inbox.take_answer(sculpt)) is not None:
            _waiting.remove(sculpt)
            _show_status(f"{answer} A later sculpt still waits." if _waiting else answer)
    return _CHECK_SECONDS if _waiting else None


def _forget_sculpts(*_: Any) -> None:
    """The status is about the file that was open before."""
    _waiting.clear()
    bpy.context.window_manager.beastwright_status = ""


def _show_status(text: str) -> None:
    bpy.context.window_manager.beastwright_status = text
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


def _refused(operator: Any, error: AddonError) -> set[str]:
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}


def _import_entry(menu: Any, context: Any) -> None:
    menu.layout.operator(BEASTWRIGHT_OT_import.bl_idname, text="Beastwright Creature (.glb)")


def _export_entries(menu: Any, context: Any) -> None:
    menu.layout.operator(BEASTWRIGHT_OT_export.bl_idname, text="Beastwright Sculpt (.glb)")
    menu.layout.operator(BEASTWRIGHT_OT_export_for_engine.bl_idname, text="Beastwright Creature for an Engine")
    menu.layout.operator(BEASTWRIGHT_OT_send.bl_idname)


_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        BEASTWRIGHT_OT_import,
        BEASTWRIGHT_OT_send,
        BEASTWRIGHT_OT_export,
        BEASTWRIGHT_OT_export_for_engine,
        BEASTWRIGHT_PT_creature,
    )
)


def register() -> None:
    _register_classes()
    bpy.types.WindowManager.beastwright_status = StringProperty(options={"SKIP_SAVE"})
    bpy.types.TOPBAR_MT_file_import.append(_import_entry)
    bpy.types.TOPBAR_MT_file_export.append(_export_entries)
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(_forget_sculpts))
    bpy.app.handlers.depsgraph_update_post.append(bpy.app.handlers.persistent(sculpt_mode.follow_mode))


def unregister() -> None:
    if bpy.app.timers.is_registered(check_inbox):
        bpy.app.timers.unregister(check_inbox)
    bpy.app.handlers.depsgraph_update_post.remove(sculpt_mode.follow_mode)
    bpy.app.handlers.load_post.remove(_forget_sculpts)
    bpy.types.TOPBAR_MT_file_export.remove(_export_entries)
    bpy.types.TOPBAR_MT_file_import.remove(_import_entry)
    del bpy.types.WindowManager.beastwright_status
    _unregister_classes()
