from concurrent.futures import Future

from PySide6.QtCore import QObject

from beastwright.app.window.services.preview_builder import PreviewBuilder
from beastwright.app.window.services.task_scheduler import TaskScheduler
from tests.support.creatures import made_of


class Workers(QObject):
    """Builds finish when the test says so, and each gives the size of its genome and whether it is a draft."""

    def __init__(self, parent):
        super().__init__(parent)
        self.builds = {}

    def submit(self, function, genome, geometry, draft, *_):
        return self.builds.setdefault((genome.root["size"], draft), Future())


def test_the_newest_request_wins_and_only_a_settled_shape_is_refined(qapp, qtbot):
    workers, shown = Workers(qapp), []
    preview = PreviewBuilder(TaskScheduler(workers, workers, 2))
    preview.built.connect(shown.append)

    def drag_to(size, settled=False):
        preview.show(made_of({"size": size}).genome, "skin", settled)

    def finish(*build):
        qtbot.waitUntil(lambda: build in workers.builds)
        workers.builds[build].set_result(build)
        for _ in ("collected", "handed over"):
            qapp.processEvents()

    drag_to(1)
    drag_to(2)
    qtbot.waitUntil(lambda: len(workers.builds) == 2)
    drag_to(3)
    drag_to(4)
    finish(2, True)
    finish(1, True)
    finish(4, True)
    assert shown == [(2, True), (4, True)] and len(workers.builds) == 3
    drag_to(4, settled=True)
    qtbot.waitUntil(lambda: (4, False) in workers.builds)
    drag_to(5, settled=True)
    finish(5, True)
    finish(4, False)
    finish(5, False)
    assert shown[2:] == [(5, True), (5, False)]
    workers.deleteLater()
