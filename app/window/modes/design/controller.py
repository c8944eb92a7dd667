"""Connects a design session to the viewport: a click selects, a drag previews an edit, and a release stores it."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QPoint, Signal

from beastwright.app.state.design_session import DesignSession
from beastwright.app.state.gene_handles import GeneHandle, gene_handles_of, part_ref_of
from beastwright.app.state.part_drag import PartDrag
from beastwright.app.tasks.worker_tasks import find_inactive_genes, trace_handle_path
from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.design.part_dragger import PartDragger
from beastwright.app.window.services.preview_builder import PreviewBuilder
from beastwright.app.window.services.task_scheduler import Priority, TaskGroup, TaskResult
from beastwright.core.anatomy.census import excess
from beastwright.core.genes.part import Part
from beastwright.core.genetics.attaching import Spot, Symmetry
from beastwright.core.genetics.edit_history import EditHistory
from beastwright.core.genetics.part_cursor import PartCursor, nearest_cursor
from beastwright.core.genetics.part_presets import PartPreset
from beastwright.viewer.tools.design_handles import DragKind
from beastwright.viewer.widgets.design_viewport import DesignViewport


class DesignController(QObject):
    changed = Signal()
    """The selection or the stored genome has changed."""
    tried = Signal()
    """A drag has a new preview."""
    probed = Signal()
    """The set of inactive genes has changed."""

    def __init__(self, context: AppContext, viewport: DesignViewport, preview: PreviewBuilder) -> None:
        super().__init__(viewport)
        self._context, self._viewport, self._preview = context, viewport, preview
        self.design: DesignSession | None = None
        self._versions: dict[Path, dict[int, EditHistory]] = {}
        self.paced = context.paced
        self.inactive: frozenset[str] = frozenset()
        """These genes of the selected part are known to make no difference to this creature."""
        self._inactive_of: tuple[str, Part] | None = None
        self._probing = TaskGroup(self, context.scheduler)
        self._probing.finished.connect(self._note_inactive)
        self._worked_on: str | None = None
        self._gene_handles: dict[DragKind, GeneHandle] = {}
        self._tracing = TaskGroup(self, context.scheduler)
        self._tracing.finished.connect(self._set_path)
        viewport.part_clicked.connect(self.select)
        viewport.handle_path_wanted.connect(self._trace)
        viewport.stretched.connect(self._stretch)
        viewport.handle_moved.connect(self._move_handle)
        viewport.handle_released.connect(self._release_handle)
        self.symmetry = Symmetry()
        """New parts take this symmetry."""
        self.dragger = PartDragger(viewport)
        self.dragger.tried.connect(self.try_out)
        self.dragger.dropped.connect(self._drop)
        viewport.part_grabbed.connect(self._grab)
        viewport.part_moved.connect(self.dragger.move)
        viewport.part_released.connect(self.dragger.drop)
        preview.built.connect(self._model_arrived)

    @property
    def part(self) -> PartCursor | None:
        """There is no part while the whole creature is selected."""
        return self.design.cursor if self.design and self.design.selected else None

    def open(self, creature_id: int) -> None:
        """The same part stays selected from one creature to the next."""
        before = self.design
        document = self._context.document
        self.design = DesignSession(document, creature_id, self._versions.setdefault(document.pool.path, {}))
        if before:
            self.design.selected, self.design.chosen = before.selected, before.chosen
            self.design.reload()
        self._worked_on = None
        self.inactive, self._inactive_of = frozenset(), None
        self._probing.cancel()

    def close(self) -> None:
        if self.design:
            self.design = None
            self.dragger.cancel()
            self._viewport.offer(None, {})
            self._tint()

    def refresh(self) -> None:
        """Show the design as the pool now has it. A drag that is under way is dropped."""
        if design := self.design:
            design.trial = None
            self.dragger.cancel()
            design.reload()
            if self._inactive_of and self._inactive_of[0] != design.selected:
                self.inactive, self._inactive_of = frozenset(), None
                self._probing.cancel()
            self._offer(design.cursor)
            self._preview.show(design.genome_of(design.stored), self._context.grown_geometry, settled=True)
            self._probe()
            self.changed.emit()

    def select(self, key: str) -> None:
        if self.design:
            self.design.select(key)
            self._worked_on = None
            self.refresh()

    def do(self, edit: Callable[[DesignSession], object]) -> None:
        if self.design:
            self._worked_on = self.design.selected
            self._context.run_edit(edit, self.design)

    def attach(self, preset: PartPreset) -> None:
        self.do(lambda design: design.attach(preset, self.symmetry))

    def drag_preset(self, preset: PartPreset) -> None:
        if self._viewport.posed:
            self.select("")  # A walking creature would not be where it is picked.
        if self.design:
            self.dragger.start(PartDrag.of_preset(self.design.stored, preset, self.symmetry))

    def drag_to(self, on_screen: QPoint) -> None:
        at = self._viewport.mapFromGlobal(on_screen)
        self.dragger.move(np.array([at.x(), at.y()], float))

    def cancel_drag(self) -> bool:
        """Return whether a part or a handle was being dragged."""
        dragging = self.dragger.active or self._viewport.dragging
        if dragging:
            self.refresh()
        return dragging

    def select_outer(self) -> None:
        if self.part and self.part.holder:
            self.select(self.part.holder.key)

    def keep_as_copy(self) -> None:
        if self.design and self._context.run_edit(self.design.keep_as_copy):
            first, copy = self._context.document.members
            self._context.announced.emit(f"Your edits are now {copy.name}. {first.name} has its first shape again.")

    def try_out(self, root: Part, settled: bool = False) -> None:
        """Show a genome without storing it. One that is over a limit is passed over, and refused if it is kept."""
        if self.design and not excess(root):
            self.design.trial, self._worked_on = root, self.design.selected
            self._tint()
            self._preview.show(self.design.genome_of(root), self._context.grown_geometry, settled)

    def _offer(self, cursor: PartCursor) -> None:
        self._gene_handles = gene_handles_of(cursor, self.inactive)
        self._tracing.cancel()
        self._viewport.offer(
            part_ref_of(cursor), {drag_kind: gene_handle.spec for drag_kind, gene_handle in self._gene_handles.items()}
        )
        self._tint()

    def _grab(self, key: str, copy: bool) -> None:
        if self.design and (cursor := nearest_cursor(self.design.stored, key).owner).movable:
            self.dragger.start(PartDrag.of_part(cursor, self.symmetry, copy))
            self._viewport.show_drop(None, "", False)

    def _drop(self, drag: PartDrag, spot: Spot | None) -> None:
        if spot:
            chosen = None if drag.lifted else ""
            self.do(lambda design: design.commit_part(f"{drag.verb} {drag.title}", drag.dropped_at(spot), chosen))
        else:
            self.refresh()

    def _stretch(self, factor: float) -> None:
        self._move_handle(DragKind.THICKNESS, self._gene_handles[DragKind.THICKNESS].value * factor)

    def _move_handle(self, drag_kind: DragKind, value: float) -> None:
        self.try_out(self._gene_handles[drag_kind].at(value))

    def _release_handle(self, drag_kind: DragKind) -> None:
        if trial := self.design and self.design.trial:
            self.do(lambda design: design.commit(f"Change {self._gene_handles[drag_kind].spec.title}", trial))

    def _trace(self, drag_kind: DragKind) -> None:
        part_ref, gene_handle = self._viewport.part_ref, self._gene_handles[drag_kind]
        if self.design and part_ref and drag_kind not in self._tracing.running:
            genomes = {value: self.design.genome_of(gene_handle.at(value)) for value in gene_handle.stops()}
            task = self._context.scheduler.task(
                drag_kind,
                Priority.INTERACTIVE,
                trace_handle_path,
                genomes,
                gene_handle.value,
                part_ref,
                gene_handle.spec.along,
            )
            self._tracing.want([task])

    def _set_path(self, result: TaskResult) -> None:
        if _succeeded(result):
            self._viewport.set_handle_path(result.key, result.value)
        else:
            self.refresh()

    def _probe(self) -> None:
        """Look for inactive genes once the full skin is built, so that a worker is free for the next drag."""
        if self.design and self._preview.done and self._inactive_of != (self.design.selected, self.design.stored):
            self._inactive_of = self.design.selected, self.design.stored
            task = self._context.scheduler.task(
                None, Priority.INTERACTIVE, find_inactive_genes, self.design.stored, self.design.selected
            )
            self._probing.cancel()
            self._probing.want([task])

    def _note_inactive(self, result: TaskResult) -> None:
        if self.design and _succeeded(result) and result.value != self.inactive:
            self.inactive = result.value
            if not self._viewport.dragging:
                self._offer(self.design.cursor)
            self.probed.emit()

    def _model_arrived(self) -> None:
        if not (self.design and self.design.trial):
            self._probe()
        elif not self.dragger.active:  # A dragged part may have taken the selected part's key.
            self.tried.emit()

    def _tint(self) -> None:
        """Tint the selected part until its first edit, after which its colours need to be seen."""
        key = self.design.selected if self.design and self.design.selected != self._worked_on else ""
        tinted = key.partition(".segment")[0].removesuffix(".colour") or None  # These have no skin of their own.
        if tinted != self._viewport.render_options.selected:
            self._viewport.set_render_options(replace(self._viewport.render_options, selected=tinted))


def _succeeded(result: TaskResult) -> bool:
    if result.error:
        logging.getLogger(__name__).error("Could not try a part's genes", exc_info=result.error)
    return result.error is None
