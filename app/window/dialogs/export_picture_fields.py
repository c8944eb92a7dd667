"""The export dialog's fields for films and concept sheets."""

from typing import Literal

from PySide6.QtWidgets import QCheckBox, QWidget

from beastwright.app.window.dialogs.clip_chooser import listed_title
from beastwright.app.window.widgets.basic import ComboBox
from beastwright.rig.export_options import Geometry
from beastwright.rig.motion.clip_catalogue import STOCK_POSES, UNIVERSAL_CLIPS
from beastwright.viewer.images.options import FILM_FORMATS, PAPERS, TURNTABLE, ConceptOptions, FilmOptions
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS


class PictureFields:
    def __init__(self, playing: str | None) -> None:
        """A film starts on the clip that is `playing`."""
        clips = TURNTABLE, *UNIVERSAL_CLIPS, *filter(None, [playing])
        self.shows = ComboBox("Shows", {name: listed_title(name) for name in clips})
        self.pose = ComboBox("Pose", {None: "Current pose"} | {name: name.capitalize() for name in STOCK_POSES})
        self.lighting = ComboBox("Lighting", {key: each.title for key, each in LIGHTINGS.items()})
        self.paper = ComboBox("Paper", {name: f"{name.title()}, at 300 dots an inch" for name in PAPERS})
        self.transparent, self.notes = QCheckBox("Transparent"), QCheckBox("Print its note and tags")
        self.shows.select(playing)
        self.lighting.select(DEFAULT_LIGHTING)
        self.paper.select("a3")
        self.notes.setChecked(True)
        self.rows: dict[str, QWidget] = {
            "Shows": self.shows,
            "Pose": self.pose,
            "Lighting": self.lighting,
            "Paper": self.paper,
            "Background": self.transparent,
            "Notes": self.notes,
        }

    def shown_for(self, kind: str) -> list[QWidget]:
        if kind == ConceptOptions.format:
            return [self.pose, self.lighting, self.paper, self.transparent, self.notes]
        return [self.shows, self.lighting] if kind in FILM_FORMATS else []

    def film(self, geometry: Geometry, kind: Literal["gif", "webp"]) -> FilmOptions:
        return FilmOptions(
            format=kind, clip=self.shows.currentData(), geometry=geometry, lighting=self.lighting.currentData()
        )

    def concept_sheet(self, geometry: Geometry) -> ConceptOptions:
        return ConceptOptions(
            geometry=geometry,
            paper=self.paper.currentData(),
            transparent=self.transparent.isChecked(),
            pose=self.pose.currentData(),
            lighting=self.lighting.currentData(),
            notes=self.notes.isChecked(),
        )
