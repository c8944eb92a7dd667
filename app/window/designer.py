"""Joins a design to the viewport: clicks select, drags try edits out, and letting go keeps them."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from PySide6.QtCore import QObject, Qt, Signal

from beastwright.app.design import Design
from beastwright.app.grips import Grip, grips, spot_of
from beastwright.app.window.preview import Preview
from beastwright.app.window.studio import Studio
from beastwright.app.workers import trace_rail
from beastwright.core.genetics.editing import Site
from beastwright.core.genetics.genome import MAX_JOINTS, Genome, Part, joint_count
from beastwright.viewer.handles import Pull, Rail
from beastwright.viewer.workbench import Workbench


class Designer(QObject):
    changed = Signal()
    """The selection, or the stored genome."""
    tried = Signal()
    """Another shape of a drag is on show."""
    _traced = Signal(object)

    def __init__(self, studio: Studio, viewport: Workbench, preview: Preview) -> None:
        super().__init__(viewport)
        self._studio, self._viewport, self._preview = studio, viewport, preview
        self.design: Design | None = None
        self.paced = studio.paced
        self._grips: dict[Pull, Grip] = {}
        self._tracing: dict[Future[Rail], Pull] = {}
        viewport.part_clicked.connect(self.select)
        viewport.rail_wanted.connect(self._trace)
        viewport.stretched.connect(self._stretch)
        viewport.slid.connect(self._slide)
        viewport.let_go.connect(self._let_go)
        preview.built.connect(self._model_arrived)
        self._traced.connect(self._lay_rail, Qt.ConnectionType.QueuedConnection)

    @property
    def part(self) -> Site | None:
        """The selection, unless it is the whole creature."""
        return self.design.site if self.design and self.design.selected else None

    def open(self, creature_id: int) -> None:
        """The same part stays selected from one creature to the next."""
        selected = self.design.selected if self.design else ""
        self.design = Design(self._studio.document, creature_id)
        self.design.select(selected)

    def close(self) -> None:
        if self.design:
            self.design = None
            self._viewport.offer(None, {})
            self._tint()

    def refresh(self) -> None:
        """Show the design as the pool now has it. A drag that is under way is dropped."""
        if design := self.design:
            design.trial = None
            design.reload()
            self._grips = grips(design.site)
            self._tracing.clear()
            self._viewport.offer(spot_of(design.site), {pull: grip.title for pull, grip in self._grips.items()})
            self._tint()
            self._preview.show(Genome(design.stored), self._studio.geometry, settled=True)
            self.changed.emit()

    def select(self, key: str) -> None:
        if self.design:
            self.design.select(key)
            self.refresh()

    def do(self, edit: Callable[[Design], object]) -> None:
        if self.design:
            self._studio.attempt(edit, self.design)

    def select_outer(self) -> None:
        if self.part and self.part.parent:
            self.select(self.part.parent.key)

    def keep_as_copy(self) -> None:
        if self.design and self._studio.attempt(self.design.keep_as_copy):
            first, copy = self._studio.document.members
            self._studio.announced.emit(f"The edits are now {copy.name}, and {first.name} is as it was.")

    def try_out(self, root: Part, settled: bool = False) -> None:
        """Show a genome without storing it. One with too many joints is passed over, and refused if it is kept."""
        if self.design and joint_count(root) <= MAX_JOINTS:
            self.design.trial = root
            self._preview.show(Genome(root), self._studio.geometry, settled)

    def _stretch(self, factor: float) -> None:
        self.try_out(self._grips[Pull.THICKNESS].scaled(factor))

    def _slide(self, pull: Pull, value: float) -> None:
        self.try_out(self._grips[pull].at(value))

    def _let_go(self, pull: Pull) -> None:
        if trial := self.design and self.design.trial:
            self.do(lambda design: design.commit(f"Change {self._grips[pull].title}", trial))

    def _trace(self, pull: Pull) -> None:
        spot, grip = self._viewport.spot, self._grips[pull]
        if spot and pull not in self._tracing.values():
            genomes = {value: Genome(grip.at(value)) for value in grip.stops()}
            future = self._studio.models.submit(trace_rail, genomes, grip.value, spot, pull)
            self._tracing[future] = pull
            future.add_done_callback(self._traced.emit)

    def _lay_rail(self, future: Future[Rail]) -> None:
        if (pull := self._tracing.pop(future, None)) and not future.cancelled():
            self._viewport.set_rail(pull, future.result())

    def _model_arrived(self) -> None:
        if self.design and self.design.trial:
            self.tried.emit()

    def _tint(self) -> None:
        spot, look = self._viewport.spot, self._viewport.look
        selected = (spot.part or None) if spot else None
        if selected != look.selected:
            self._viewport.set_look(replace(look, selected=selected))
