import threading
from concurrent.futures import Future

from PySide6.QtCore import QObject
from shiboken6 import delete

from beastwright.app.window.services.future_callbacks import when_done


class Receiver(QObject):
    def __init__(self, parent, heard):
        super().__init__(parent)
        self.heard = heard

    def hear(self, future):
        self.heard.append((future.result(), threading.current_thread()))


def test_results_arrive_in_order_on_the_ui_thread_and_never_at_a_destroyed_object(qtbot, qapp):
    heard, futures = [], [Future() for _ in range(2000)]
    living, doomed = Receiver(qapp, heard), Receiver(qapp, heard)
    for number, future in enumerate(futures):
        when_done(future, (living if number % 2 else doomed).hear)
    thread = threading.Thread(target=lambda: [future.set_result(n) for n, future in enumerate(futures)])
    thread.start()
    delete(doomed)
    thread.join()
    assert not heard
    qtbot.waitUntil(lambda: len(heard) == 1000)
    assert heard == [(number, threading.main_thread()) for number in range(1, 2000, 2)]
    delete(living)
