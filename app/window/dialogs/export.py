"""Asks what to export, in what form, and where to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QGridLayout, QLayout, QListView, QWidget

from beastwright.app.window.dialogs.clip_chooser import ClipChooser
from beastwright.app.window.dialogs.export_model_fields import ModelFields
from beastwright.app.window.dialogs.export_picture_fields import PictureFields
from beastwright.app.window.dialogs.folder_field import FolderField
from beastwright.app.window.widgets.basic import ComboBox, dialog_buttons, label
from beastwright.app.window.widgets.scrolling_body import ScrollingBody
from beastwright.rig.export_options import (
    CLIP_FORMATS,
    FORMATS,
    PRESETS,
    CreatureFileOptions,
    ExportOptions,
    Geometry,
    Preset,
)
from beastwright.viewer.images.options import FILM_FORMATS, ConceptOptions, PictureOptions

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
        scenery_of: Callable[[int], Sequence[str]] = lambda creature: (),
    ) -> None:
        """`scopes` holds the groups of creatures on offer, likeliest first, and `clips` are those of the first.

        `meshed` has the creatures with a bound mesh, and whether each is retopologised. `scenery_of` names the pieces
        that are left unbound in such a mesh.
        """
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._scopes, self._meshed, self._settings, self._scenery_of = scopes, meshed, settings, cache(scenery_of)
        self._last_preset: Preset | None = None
        self._printing = False  # The format was one for printing when `_offer_solid` last ran.
        self.scope = ComboBox("Creatures", {text: text for text in scopes})
        self.preset = ComboBox("For", {None: "Custom"} | {key: preset.title for key, preset in PRESETS.items()})
        self.format = ComboBox("Format", _FORMATS)
        self.format.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
        self.surface = ComboBox("Geometry", {key: text for key, text in _SURFACES.items() if meshed or key != "mesh"})
        self.surface.select(geometry)
        self.scenery = label(name="problem")
        self.scenery.setToolTip("To leave a piece out, remove it on the Scenery page of the Bind view.")
        self.model, self.picture = ModelFields(self), PictureFields(playing)
        self.replace = QCheckBox("Replace earlier exports, even of other shapes, clips or meshes")
        self.replace.setToolTip("A file that has been changed in another program is still kept.")
        self.whole = QCheckBox("Stars, tags, notes and bound meshes")
        self.clip_chooser, self.folder = ClipChooser(clips, self), FolderField(settings)
        self._lay_out()
        self.model.recall(settings)
        self.format.select(settings.value("export/format"))
        for box in (self.scope, self.format, self.surface):
            box.currentIndexChanged.connect(self._follow)
        self.model.changed.connect(self._follow)
        self.folder.textChanged.connect(self._follow)
        self.preset.activated.connect(self._use_preset)
        self._follow()

    def choices(self) -> tuple[Sequence[int], Path, ExportOptions | PictureOptions | CreatureFileOptions]:
        kind, geometry = self.format.currentData(), self.surface.currentData()
        options: ExportOptions | PictureOptions | CreatureFileOptions = CreatureFileOptions(self.whole.isChecked())
        if kind in FILM_FORMATS:
            options = self.picture.film(geometry, kind)
        elif kind == ConceptOptions.format:
            options = self.picture.concept_sheet(geometry)
        elif kind in FORMATS:
            clips = self.clip_chooser.chosen if self.model.has_clips(kind) else ()
            options = replace(self.model.options(kind), geometry=geometry, clips=clips)
            options = options if self.model.lods.isEnabled() else replace(options, lods=1)
        return self._scopes[self.scope.currentText()], self.folder.path, options

    def accept(self) -> None:
        if self.format.currentData() != ConceptOptions.format:  # The sheet has a command of its own.
            self._settings.setValue("export/format", self.format.currentData())
        self.folder.remember()
        self.model.remember(self._settings, self.format.currentData())
        super().accept()

    def _lay_out(self) -> None:
        buttons, self._go = dialog_buttons(self, "Export")
        self._go.setDefault(True)
        fields, layout = QWidget(), QGridLayout(self)
        self._form = QFormLayout(fields, verticalSpacing=6)
        self._form.setContentsMargins(0, 0, 4, 0)
        layout.addWidget(ScrollingBody(fields), 0, 0)  # Qt would restyle every row for each holder that comes later.
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        for title, field in {
            "Creatures": self.scope,
            "For": self.preset,
            "Format": self.format,
            "Geometry": self.surface,
            "Scenery": self.scenery,
            **self.model.rows,
            **self.picture.rows,
            "With": self.whole,
            "Folder": self.folder.with_button(),
            "Names": self.replace,
        }.items():
            self._form.addRow(title, field)
        layout.addWidget(self.clip_chooser, 0, 1)
        layout.addWidget(buttons, 1, 0, 1, 2)

    def _use_preset(self) -> None:
        if key := self.preset.currentData():
            self.format.select(PRESETS[key].options.format)
            self.model.show_options(PRESETS[key].options)
        self._follow()

    def _follow(self) -> None:
        """Show the rows that the format has, enable those that apply, and select the preset that matches them."""
        self._offer_solid()
        kind, creatures = self.format.currentData(), self._scopes[self.scope.currentText()]
        modelled, geometry = kind in FORMATS, self.surface.currentData()
        self.model.offer_clips(kind in CLIP_FORMATS or not modelled)
        self.clip_chooser.show_lacking(len(creatures) > 1 or self.scope.currentIndex() > 0)
        self.clip_chooser.setVisible(self.model.has_clips(kind))
        self.scenery.setText(self._scenery_note(creatures) if modelled and geometry == "mesh" else "")
        used = *self.model.shown_for(kind), *self.picture.shown_for(kind)
        for field, shown in (
            (self.surface, kind != "creature"),
            (self.scenery, bool(self.scenery.text())),
            (self.replace, modelled),
            (self.whole, kind == "creature"),
            *((field, field in used) for field in (self.model.rows | self.picture.rows).values()),
        ):
            self._form.setRowVisible(field, shown)
        grown = geometry != "mesh" or any(self._meshed.get(each, True) for each in creatures)
        for field, applies in self.model.applying_to(geometry, grown).items():
            field.setEnabled(applies)
            self._form.labelForField(field).setEnabled(applies)
        self._show_preset(replace(self.model.options(kind), source=True) if modelled else None)
        self._go.setEnabled(bool(self.folder.text().strip()))

    def _show_preset(self, chosen: ExportOptions | None) -> None:
        """Options that match no preset are named after the last that they did match, while the format is its own."""
        key = next((key for key, preset in PRESETS.items() if preset.options == chosen), None)
        last = self._last_preset = PRESETS[key] if key else self._last_preset
        if last and chosen and not key and last.options.format == chosen.format:
            self.preset.setItemText(0, f"{last.title}, with changes")
        else:
            self.preset.setItemText(0, "Custom")
        self.preset.select(key)

    def _scenery_note(self, creatures: Sequence[int]) -> str:
        pieces = [piece for creature in self._meshed.keys() & creatures for piece in self._scenery_of(creature)]
        if len(pieces) > 1:
            return f"{len(pieces):,} unbound pieces are exported too."
        return f"The unbound {pieces[0]} is exported too." if pieces else ""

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
