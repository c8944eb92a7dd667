"""The reference pictures beside the brief, and the switch that ranks candidates with the image model."""

import base64
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize
from PySide6.QtGui import QAction, QIcon, QPixmap
from PySide6.QtWidgets import QHBoxLayout, QMenu, QMessageBox, QToolButton, QWidget

from beastwright.app.tasks.process_pool import run_isolated
from beastwright.app.window.actions import finish_typing
from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.grid.brief_bar import BriefBar
from beastwright.app.window.services.background_job import one_step
from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.basic import menu_button
from beastwright.core.errors import BeastwrightError
from beastwright.core.references import model_files
from beastwright.core.references.pictures import MOST_PICTURES, SUFFIXES, palette_of, read_reference, reference_picture

_MODEL_SETTING, _FOLDER_SETTING = "references/model", "references/folder"
_PICTURE_FILES = f"Pictures ({' '.join(f'*{suffix} *{suffix.upper()}' for suffix in SUFFIXES)});;All files (*)"
_THUMBNAIL = QSize(34, 26)


class ReferenceBoard(QWidget):
    def __init__(self, context: AppContext, settings: QSettings, bar: BriefBar) -> None:
        super().__init__()
        self._context, self._settings, self._bar = context, settings, bar
        self._shown: Sequence[str] = ()
        self.thumbnails: list[QToolButton] = []
        self.ranking = QAction("Rank with the Image Model", self, checkable=True)
        self.ranking.triggered.connect(self._switch_ranking)
        tip = "Drop pictures on the window for their colours. The image model also matches their shapes, and any words."
        self._line = QHBoxLayout(self)
        self._line.setContentsMargins(0, 0, 0, 0)
        self._line.setSpacing(0)
        self._line.addWidget(menu_button("Pictures", tip, self._fill_menu))
        folder = str(settings.value(_MODEL_SETTING, ""))
        self._use_model(Path(folder) if folder and Path(folder).is_dir() else None)
        bar.add_accessory(self)
        context.changed.connect(self._refresh)

    def add(self, paths: Sequence[Path]) -> None:
        self._change("Add Pictures", paths, ())

    def _change(self, label: str, added: Sequence[Path], removed: Sequence[str]) -> None:
        """The palette of the pictures goes into the brief, in place of the one that they had."""
        finish_typing()
        document = self._context.document
        before = document.settings.references

        def read() -> Iterator[Sequence[str]]:
            if len(before) + len(added) > MOST_PICTURES:
                raise BeastwrightError(f"A brief holds up to {MOST_PICTURES} pictures. Add fewer, or remove some.")
            yield (
                after := [each for each in dict.fromkeys([*before, *map(read_reference, added)]) if each not in removed]
            )
            yield from (palette_of(list(map(reference_picture, each))) if each else [] for each in (before, after))

        def store(results: list[Sequence[str]]) -> None:
            after, old, new = results
            if document.settings.references != before:
                self._change(label, added, removed)
                return
            words = " ".join(word for word in document.settings.brief.split() if word.strip(",") not in old)
            brief = f"{words.rstrip(',')}, {' '.join(new)}".strip(", ")
            self._context.run_edit(document.history.set, label, references=tuple(after), brief=brief)

        self._context.jobs.run("Reading", read(), 0, store)

    def _fill_menu(self, menu: QMenu) -> None:
        menu.addAction("Add Pictures…", self._choose)
        menu.addAction("Remove All", partial(self._change, "Remove Pictures", (), self._shown)).setEnabled(
            bool(self._shown)
        )
        menu.addSeparator()
        menu.addAction(self.ranking)

    def _fill_picture_menu(self, reference: str, menu: QMenu) -> None:
        menu.addAction("Use the Pictures' Colours", partial(self._change, "Use Colours", (), ()))
        menu.addAction("Remove", partial(self._change, "Remove Picture", (), (reference,)))

    def _choose(self) -> None:
        folder = Path(str(self._settings.value(_FOLDER_SETTING, str(Path.home()))))
        if paths := prompts.files_to_open(self.window(), "Add Pictures", folder, _PICTURE_FILES, many=True):
            self._settings.setValue(_FOLDER_SETTING, str(paths[0].parent))
            self.add(paths)

    def _refresh(self) -> None:
        if (references := self._context.document.settings.references) == self._shown:
            return
        for thumbnail in self.thumbnails:
            thumbnail.hide()
            thumbnail.deleteLater()
        self._shown, self.thumbnails = references, []
        for number, reference in enumerate(references):
            picture, thumbnail = QPixmap(), menu_button("", "", partial(self._fill_picture_menu, reference))
            picture.loadFromData(base64.b64decode(reference))
            thumbnail.setObjectName("picture")
            thumbnail.setFixedSize(_THUMBNAIL)
            thumbnail.setIconSize(_THUMBNAIL)
            thumbnail.setIcon(QIcon(picture))
            thumbnail.setAccessibleName(f"Picture {number + 1}")
            thumbnail.setToolTip(f'<img src="data:image/webp;base64,{reference}">')
            self._line.insertWidget(number, thumbnail)
            self.thumbnails.append(thumbnail)

    def _switch_ranking(self, wanted: bool) -> None:
        self._use_model(None)
        if wanted:
            self._context.jobs.run("Loading", one_step(model_files.model_folder), 0, self._offer_download)

    def _offer_download(self, found: list[Path]) -> None:
        question = (
            f"Download the image model {model_files.MODEL} from Hugging Face? It is {model_files.MEGABYTES} MB, under "
            "the Apache 2.0 licence. It runs on this computer, and your words and pictures are not sent anywhere."
        )
        if found:
            self._use_model(found[0])
        elif QMessageBox.question(self.window(), "Image Model", question) == QMessageBox.StandardButton.Yes:
            self._context.jobs.run("Downloading", run_isolated(model_files.download_model), 0, self._offer_download)

    def _use_model(self, folder: Path | None) -> None:
        self._context.generations.image_model = folder
        self._settings.setValue(_MODEL_SETTING, str(folder or ""))
        self.ranking.setChecked(bool(folder))
        self._bar.set_unknown_hint("The image model ranks candidates by it." if folder else "")
