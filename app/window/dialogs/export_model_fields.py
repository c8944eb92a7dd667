"""The export dialog's fields for a model: its rig, textures, budgets and the program that it is for."""

import json
from contextlib import suppress
from dataclasses import asdict

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QCheckBox, QListView, QSpinBox, QWidget

from beastwright.app.window.widgets.basic import ComboBox, ElidedLabel, row, stack
from beastwright.core.anatomy.census import MAX_JOINTS
from beastwright.core.errors import BeastwrightError
from beastwright.rig.export_options import (
    CLIP_FORMATS,
    FEWEST_JOINTS,
    FEWEST_TRIANGLES,
    FORMATS,
    GLTF_FORMATS,
    MOST_LODS,
    MOST_SUBDIVISIONS,
    SUBDIVISIONS,
    TEXTURE_SIZE,
    TEXTURE_SIZES,
    ExportOptions,
    Geometry,
)

_MOTIONS = ("Rig, with clips on the spot", "Rig, with root motion", "Rig, with no clips", "Current pose, with no rig")
_ON_THE_SPOT, _ROOT_MOTION, _NO_CLIPS, _STATIC = range(4)
_REMEMBERED = (
    "format",
    "subdivide",
    "texture_size",
    "max_joints",
    "max_triangles",
    "lods",
    "root_motion",
    "source",
    "for_maya",
    "for_unreal",
    "for_godot",
)
_NO_TEXTURE = "export/no_texture"  # Earlier releases stored `texture` among the options, and it was off by default.


def can_rig(kind: str) -> bool:
    """Return whether the format can hold a rig, a texture and the creature."""
    return kind in FORMATS and not FORMATS[kind].shape_only


class _LimitField(QWidget):
    def __init__(self, name: str, tip: str, least: int, most: int, usual: int) -> None:
        super().__init__(toolTip=tip)
        self.box, self.field = QCheckBox("At most"), QSpinBox(minimum=least, maximum=most, value=usual)
        self.box.setAccessibleName(f"Limit the {name}")
        self.field.setAccessibleName(f"Most {name}")
        self.field.setEnabled(False)
        self.field.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.field.setGroupSeparatorShown(True)
        self.box.toggled.connect(self.field.setEnabled)
        stack(self, row(self.box, self.field, ElidedLabel()), spacing=0).setContentsMargins(0, 0, 0, 0)

    @property
    def value(self) -> int | None:
        return self.field.value() if self.box.isChecked() else None

    def show_value(self, value: int | None) -> None:
        self.box.setChecked(value is not None)
        self.field.setValue(value or self.field.value())


class ModelFields(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        levels = {0: "0: the cage"} | {n: f"{n}: {4**n} times the faces" for n in range(1, MOST_SUBDIVISIONS + 1)}
        lods = {1: "1"} | {n: f"{n}, each with about half of the triangles" for n in range(2, MOST_LODS + 1)}
        self.motion = ComboBox("Holds", dict(enumerate(_MOTIONS)))
        self.subdivide = ComboBox(
            "Subdivision", levels, "Each level has four times the faces. A limit on triangles may lower it."
        )
        self.lods = ComboBox("Levels of detail", lods, "They share one skeleton and one set of textures.")
        self.texture_size = ComboBox("Texture size", {size: f"{size} pixels a side" for size in TEXTURE_SIZES})
        self.subdivide.select(SUBDIVISIONS)
        self.texture_size.select(TEXTURE_SIZE)
        self.texture = QCheckBox("Bake the surface to pictures")
        self.texture.setToolTip("Without textures the colours are in the vertices, which some tools ignore.")
        self.maya = QCheckBox("Units, joints and materials as Maya reads them")
        self.maya.setToolTip(
            "A USD gets centimetres, and joints that rest at zero rotation so that their curves do not jump. "
            "An FBX has those already, and leaves its roughness map unconnected."
        )
        self.unreal = QCheckBox("Triangles, and normal maps with green down")
        self.unreal.setToolTip("The roughness map is left unconnected, because Unreal would take it for metal.")
        self.godot = QCheckBox("Change the names that Godot would misread")
        self.godot.setToolTip("Godot takes some words in a name for orders, and removes _loop from a clip's name.")
        self.source = QCheckBox("Embed the creature, so that it can be opened and bred")
        self.source.setChecked(True)
        self.source.setToolTip("Switch it off to hand the file on without the creature's genes.")
        self.joints = _LimitField("joints", "Merges the least important bones.", FEWEST_JOINTS, MAX_JOINTS, 256)
        self.triangles = _LimitField(
            "triangles",
            "Removes whole edge loops where it can. A bound mesh stays as it is, unless it is retopologised.",
            FEWEST_TRIANGLES,
            10**6,
            10_000,
        )
        self.rows: dict[str, QWidget] = {
            "Holds": self.motion,
            "Texture": self.texture,
            "Texture size": self.texture_size,
            "Subdivision": self.subdivide,
            "Triangles": self.triangles,
            "Levels of detail": self.lods,
            "Joints": self.joints,
            "Maya": self.maya,
            "Unreal": self.unreal,
            "Godot": self.godot,
            "Source": self.source,
        }
        for box in (self.motion, self.subdivide, self.lods, self.texture_size):
            box.currentIndexChanged.connect(self.changed)
        for limit in (self.joints, self.triangles):
            limit.box.toggled.connect(self.changed)
            limit.field.valueChanged.connect(self.changed)
        for check in (self.texture, self.maya, self.unreal, self.godot):
            check.toggled.connect(self.changed)

    def has_clips(self, kind: str) -> bool:
        return kind in CLIP_FORMATS and self.motion.currentIndex() < _NO_CLIPS

    def options(self, kind: str) -> ExportOptions:
        return ExportOptions(
            format=kind,
            subdivide=self.subdivide.currentData(),
            texture=self.texture.isChecked(),
            texture_size=self.texture_size.currentData(),
            lods=self.lods.currentData() if can_rig(kind) else 1,
            max_joints=self.joints.value,
            max_triangles=self.triangles.value,
            root_motion=self.has_clips(kind) and self.motion.currentIndex() == _ROOT_MOTION,
            static=self.motion.currentIndex() == _STATIC,
            source=self.source.isChecked(),
            for_maya=self.maya.isChecked() and kind in ("usd", "fbx"),
            for_unreal=self.unreal.isChecked() and kind == "fbx",
            for_godot=self.godot.isChecked() and kind in GLTF_FORMATS,
        )

    def show_options(self, options: ExportOptions) -> None:
        self.motion.setCurrentIndex(_ROOT_MOTION if options.root_motion else _ON_THE_SPOT)
        self.texture.setChecked(options.texture)
        self.texture_size.setCurrentIndex(self.texture_size.findData(options.texture_size))
        self.subdivide.setCurrentIndex(self.subdivide.findData(options.subdivide))
        self.lods.setCurrentIndex(self.lods.findData(options.lods))
        self.maya.setChecked(options.for_maya)
        self.unreal.setChecked(options.for_unreal)
        self.godot.setChecked(options.for_godot)
        self.joints.show_value(options.max_joints)
        self.triangles.show_value(options.max_triangles)

    def recall(self, settings: QSettings) -> None:
        with suppress(BeastwrightError, TypeError, ValueError):
            options = ExportOptions(**json.loads(str(settings.value("export/options"))))
            self.show_options(options)
            self.source.setChecked(options.source)
        self.texture.setChecked(not settings.value(_NO_TEXTURE, False, bool))

    def remember(self, settings: QSettings, kind: str) -> None:
        if can_rig(kind):
            options = asdict(self.options(kind))
            settings.setValue("export/options", json.dumps({name: options[name] for name in _REMEMBERED}))
            settings.setValue(_NO_TEXTURE, not self.texture.isChecked())

    def shown_for(self, kind: str) -> list[QWidget]:
        shown: dict[QWidget, bool] = {
            **dict.fromkeys((self.motion, self.source, self.texture, self.texture_size, self.lods), can_rig(kind)),
            **dict.fromkeys((self.subdivide, self.triangles), kind in FORMATS),
            self.maya: kind in ("usd", "fbx"),
            self.unreal: kind == "fbx",
            self.godot: kind in GLTF_FORMATS,
            self.joints: can_rig(kind) and self.motion.currentIndex() != _STATIC,
        }
        return [field for field, is_shown in shown.items() if is_shown]

    def applying_to(self, geometry: Geometry, grown: bool) -> dict[QWidget, bool]:
        """Return whether each of the surface's fields has an effect. None has on a mesh that we have not `grown`."""
        return {
            self.texture: grown and geometry != "solid",
            self.texture_size: grown and geometry != "solid" and self.texture.isChecked(),
            self.subdivide: grown and geometry != "proxy",
            self.triangles: grown,
            self.lods: grown,
        }

    def offer_clips(self, offered: bool) -> None:
        listed = self.motion.view()
        if isinstance(listed, QListView) and listed.isRowHidden(_ON_THE_SPOT) == offered:
            for index in (_ON_THE_SPOT, _ROOT_MOTION):
                listed.setRowHidden(index, not offered)
            if self.motion.currentIndex() != _STATIC:
                self.motion.setCurrentIndex(_ON_THE_SPOT if offered else _NO_CLIPS)
