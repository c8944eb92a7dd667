"""Asks what to export, in what form, and where to."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QGridLayout,
    QLayout,
    QListView,
    QSpinBox,
    QWidget,
)

from beastwright.app.window.dialogs.clip_chooser import ClipChooser, listed_title
from beastwright.app.window.dialogs.folder_field import FolderField
from beastwright.app.window.widgets.basic import ElidedLabel, dialog_buttons, row, stack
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
    PRESETS,
    SUBDIVISIONS,
    TEXTURE_SIZE,
    TEXTURE_SIZES,
    CreatureFileOptions,
    ExportOptions,
    Geometry,
)
from beastwright.rig.motion.clip_catalogue import EVERY_CREATURES
from beastwright.rig.motion.stock_poses import STOCK_POSES
from beastwright.viewer.images.options import (
    FILM_FORMATS,
    PAPERS,
    TURNTABLE,
    ConceptOptions,
    FilmOptions,
    PictureOptions,
)
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS

_FORMATS = {
    **{name: FORMATS[name].title for name in dict.fromkeys((*CLIP_FORMATS, *FORMATS))},
    "creature": "Creature file: genes, poses and clips",
    "png": "Concept sheet: views, expressions and colourways",
    "gif": "GIF: a looping picture",
    "webp": "WebP: the same, smaller and smoother",
}
_SURFACES: dict[Geometry, str] = {
    "mesh": "Bound mesh, or else skin",
    "skin": "Skin",
    "solid": "Solid: one watertight piece, with no UVs",
    "proxy": "Proxy",
}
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


class _LimitField(QWidget):
    def __init__(self, tip: str, least: int, most: int, usual: int) -> None:
        super().__init__(toolTip=tip)
        self.box, self.field = QCheckBox("At most"), QSpinBox(minimum=least, maximum=most, value=usual)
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


class ExportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        scopes: Mapping[str, Sequence[int]],
        meshed: Mapping[int, bool],
        geometry: Geometry,
        clips: Sequence[str],
        playing: str | None,
        settings: QSettings,
    ) -> None:
        """`scopes` holds the groups of creatures on offer, likeliest first, and `clips` are those of the first.

        `meshed` has the creatures with a bound mesh, and whether each is retopologised.
        """
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._scopes, self._meshed, self._settings = scopes, meshed, settings
        self.scope, self.preset, self.format, self.surface, self.motion, self.shows, self.paper = (
            QComboBox() for _ in range(7)
        )
        self.subdivide, self.lods, self.texture_size, self.lighting, self.pose = (QComboBox() for _ in range(5))
        self.subdivide.setToolTip("Each level has four times the faces. A limit on triangles may lower it.")
        self.lods.setToolTip("They share one skeleton and one set of textures.")
        levels = {0: "0: the cage"} | {n: f"{n}: {4**n} times the faces" for n in range(1, MOST_SUBDIVISIONS + 1)}
        lods = {1: "1"} | {n: f"{n}, each with about half of the triangles" for n in range(2, MOST_LODS + 1)}
        self._printing = False  # The format was one for printing when `_offer_solid` last ran.
        self.scope.addItems(list(scopes))
        self.scope.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.motion.addItems(_MOTIONS)
        shown = dict.fromkeys((TURNTABLE, *EVERY_CREATURES, *filter(None, [playing])))
        for box, items, chosen in (
            (self.preset, {None: "Custom"} | {key: preset.title for key, preset in PRESETS.items()}, None),
            (self.format, _FORMATS, None),
            (self.surface, {key: text for key, text in _SURFACES.items() if meshed or key != "mesh"}, geometry),
            (self.subdivide, levels, SUBDIVISIONS),
            (self.lods, lods, 1),
            (self.texture_size, {size: f"{size} pixels a side" for size in TEXTURE_SIZES}, TEXTURE_SIZE),
            (self.lighting, {key: each.title for key, each in LIGHTINGS.items()}, DEFAULT_LIGHTING),
            (self.shows, {name: listed_title(name) for name in shown}, playing),
            (self.pose, {None: "Current pose"} | {name: name.capitalize() for name in STOCK_POSES}, None),
            (self.paper, {name: f"{name.title()}, at 300 dots an inch" for name in PAPERS}, "a3"),
        ):
            for key, text in items.items():
                box.addItem(text, key)
            box.setCurrentIndex(max(box.findData(chosen), 0))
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
        self.replace = QCheckBox("Replace earlier exports, even of other shapes, clips or meshes")
        self.replace.setToolTip("A file that has been changed in another program is still kept.")
        self.whole = QCheckBox("Stars, tags, notes and bound meshes")
        self.transparent = QCheckBox("Transparent")
        self.notes = QCheckBox("Print its note and tags")
        self.notes.setChecked(True)
        self.joints = _LimitField("Merges the least important bones.", FEWEST_JOINTS, MAX_JOINTS, 256)
        self.triangles = _LimitField(
            "Removes whole edge loops where it can. A bound mesh stays as it is, unless it is retopologised.",
            FEWEST_TRIANGLES,
            10**6,
            10_000,
        )
        self.clip_chooser = ClipChooser(clips)
        self.folder = FolderField(settings)
        self._lay_out()
        self._recall()
        for box in (self.scope, self.format, self.surface, self.motion, self.subdivide, self.lods, self.texture_size):
            box.currentIndexChanged.connect(self._follow)
        for limit in (self.joints, self.triangles):
            limit.box.toggled.connect(self._follow)
            limit.field.valueChanged.connect(self._follow)
        for check in (self.texture, self.maya, self.unreal, self.godot):
            check.toggled.connect(self._follow)
        self.folder.textChanged.connect(self._follow)
        self.preset.activated.connect(self._use_preset)
        self._follow()

    def choices(self) -> tuple[Sequence[int], Path, ExportOptions | PictureOptions | CreatureFileOptions]:
        kind, geometry = self.format.currentData(), self.surface.currentData()
        options: ExportOptions | PictureOptions | CreatureFileOptions = CreatureFileOptions(self.whole.isChecked())
        if kind in FILM_FORMATS:
            options = FilmOptions(
                format=kind, clip=self.shows.currentData(), geometry=geometry, lighting=self.lighting.currentData()
            )
        elif kind == ConceptOptions.format:
            paper, transparent = self.paper.currentData(), self.transparent.isChecked()
            options = ConceptOptions(
                geometry=geometry,
                paper=paper,
                transparent=transparent,
                pose=self.pose.currentData(),
                lighting=self.lighting.currentData(),
                notes=self.notes.isChecked(),
            )
        elif kind in FORMATS:
            clips = self.clip_chooser.chosen if self._animated else ()
            options = replace(self._rig_options(), geometry=geometry, clips=clips)
            options = options if self.lods.isEnabled() else replace(options, lods=1)
        return self._scopes[self.scope.currentText()], self.folder.path, options

    def accept(self) -> None:
        self._settings.setValue("export/format", self.format.currentData())
        self.folder.remember()
        if self._can_rig:
            options = asdict(self._rig_options())
            self._settings.setValue("export/options", json.dumps({name: options[name] for name in _REMEMBERED}))
            self._settings.setValue(_NO_TEXTURE, not self.texture.isChecked())
        super().accept()

    @property
    def _can_rig(self) -> bool:
        """Return whether the format can hold a rig, a texture and the creature."""
        kind = self.format.currentData()
        return kind in FORMATS and not FORMATS[kind].shape_only

    @property
    def _animated(self) -> bool:
        return self.format.currentData() in CLIP_FORMATS and self.motion.currentIndex() < _NO_CLIPS

    def _rig_options(self) -> ExportOptions:
        return ExportOptions(
            format=self.format.currentData(),
            subdivide=self.subdivide.currentData(),
            texture=self.texture.isChecked(),
            texture_size=self.texture_size.currentData(),
            lods=self.lods.currentData() if self._can_rig else 1,
            max_joints=self.joints.value,
            max_triangles=self.triangles.value,
            root_motion=self._animated and self.motion.currentIndex() == _ROOT_MOTION,
            static=self.motion.currentIndex() == _STATIC,
            source=self.source.isChecked(),
            for_maya=self.maya.isChecked() and self.format.currentData() in ("usd", "fbx"),
            for_unreal=self.unreal.isChecked() and self.format.currentData() == "fbx",
            for_godot=self.godot.isChecked() and self.format.currentData() in GLTF_FORMATS,
        )

    def _lay_out(self) -> None:
        buttons, self._go = dialog_buttons(self, "Export")
        self._go.setDefault(True)
        self._form, layout = QFormLayout(verticalSpacing=8), QGridLayout(self)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        layout.addLayout(self._form, 0, 0)
        layout.addWidget(self.clip_chooser, 0, 1)
        layout.addWidget(buttons, 1, 0, 1, 2)
        for title, field in {
            "Creatures": self.scope,
            "For": self.preset,
            "Format": self.format,
            "Geometry": self.surface,
            "Holds": self.motion,
            "Shows": self.shows,
            "Pose": self.pose,
            "Lighting": self.lighting,
            "Paper": self.paper,
            "Background": self.transparent,
            "Notes": self.notes,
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
            "With": self.whole,
            "Folder": self.folder.with_button(),
            "Names": self.replace,
        }.items():
            self._form.addRow(title, field)

    def _recall(self) -> None:
        with suppress(BeastwrightError, TypeError, ValueError):
            options = ExportOptions(**json.loads(str(self._settings.value("export/options"))))
            self._show_options(options)
            self.source.setChecked(options.source)
        self.texture.setChecked(not self._settings.value(_NO_TEXTURE, False, bool))
        self.format.setCurrentIndex(max(self.format.findData(self._settings.value("export/format")), 0))

    def _use_preset(self) -> None:
        if key := self.preset.currentData():
            self._show_options(PRESETS[key].options)
        self._follow()

    def _show_options(self, options: ExportOptions) -> None:
        self.format.setCurrentIndex(self.format.findData(options.format))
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

    def _follow(self) -> None:
        """Show the rows that the format has, enable those that apply, and select the preset that matches them."""
        self._offer_solid()
        kind, creatures = self.format.currentData(), self._scopes[self.scope.currentText()]
        modelled, printed = kind in FORMATS, kind == ConceptOptions.format
        geometry = self.surface.currentData()
        grown = geometry != "mesh" or any(self._meshed.get(each, True) for each in creatures)
        self._offer_clips(kind in CLIP_FORMATS or kind not in FORMATS)
        self.clip_chooser.show_lacking(len(creatures) > 1 or self.scope.currentIndex() > 0)
        self.clip_chooser.setVisible(self._animated)
        for field, shown in (
            (self.surface, kind != "creature"),
            (self.motion, self._can_rig),
            (self.shows, kind in FILM_FORMATS),
            (self.maya, kind in ("usd", "fbx")),
            (self.unreal, kind == "fbx"),
            (self.godot, kind in GLTF_FORMATS),
            (self.source, self._can_rig),
            (self.replace, modelled),
            (self.whole, kind == "creature"),
            (self.pose, printed),
            (self.paper, printed),
            (self.transparent, printed),
            (self.notes, printed),
            (self.texture, self._can_rig),
            (self.texture_size, self._can_rig),
            (self.lighting, printed or kind in FILM_FORMATS),
            (self.subdivide, modelled),
            (self.triangles, modelled),
            (self.lods, self._can_rig),
            (self.joints, self._can_rig and self.motion.currentIndex() != _STATIC),
        ):
            self._form.setRowVisible(field, shown)
        for field, applies in (
            (self.texture, grown and geometry != "solid"),
            (self.texture_size, grown and geometry != "solid" and self.texture.isChecked()),
            (self.subdivide, grown and geometry != "proxy"),
            (self.triangles, grown),
            (self.lods, grown),
        ):
            field.setEnabled(applies)
            self._form.labelForField(field).setEnabled(applies)
        chosen = replace(self._rig_options(), source=True) if modelled else None
        matching = [key for key, preset in PRESETS.items() if preset.options == chosen]
        self.preset.setCurrentIndex(self.preset.findData(matching[0]) if matching else 0)
        self._go.setEnabled(bool(self.folder.text().strip()))

    def _offer_solid(self) -> None:
        """The skin becomes the solid when the format changes to one for printing, and back. No picture shows one."""
        kind, listed, geometry = self.format.currentData(), self.surface.view(), self.surface.currentData()
        was_printing, self._printing = self._printing, kind in FORMATS and FORMATS[kind].shape_only
        if isinstance(listed, QListView):
            listed.setRowHidden(self.surface.findData("solid"), kind not in FORMATS)
        if self._meshed:
            self.surface.setItemText(0, "Bound mesh, or else solid" if self._printing else _SURFACES["mesh"])
        if geometry == "skin" and self._printing and not was_printing:
            self.surface.setCurrentIndex(self.surface.findData("solid"))
        elif geometry == "solid" and (kind not in FORMATS or (was_printing and not self._printing)):
            self.surface.setCurrentIndex(self.surface.findData("skin"))

    def _offer_clips(self, offered: bool) -> None:
        listed = self.motion.view()
        if isinstance(listed, QListView) and listed.isRowHidden(_ON_THE_SPOT) == offered:
            for index in (_ON_THE_SPOT, _ROOT_MOTION):
                listed.setRowHidden(index, not offered)
            if self.motion.currentIndex() != _STATIC:
                self.motion.setCurrentIndex(_ON_THE_SPOT if offered else _NO_CLIPS)
