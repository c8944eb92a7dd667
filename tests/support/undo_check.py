"""Undoes and redoes a run of actions, and compares the pool's content with what it was."""

from tests.support.pool_content import PoolContent


class UndoCheck:
    def __init__(self, document, undo, redo, counts):
        """The first run begins now. `undo` and `redo` each take one step. `counts` counts runs and steps."""
        self.document, self._undo, self._redo = document, undo, redo
        self._history, self.counts, self._erased, self._orphans = document.history, counts, set(), set()
        self._starts = {self._history.done_last: PoolContent(document.pool.path)}
        """It has the content at the start of each run, by the step of the history that was then the latest."""

    def end_run(self, runs=1):
        """Goes back by so many runs, and forward again. Returns the faults, and begins the next run.

        A run may have undone the steps before its own start. It is then taken together with the run before it.
        """
        end, last = PoolContent(self.document.pool.path), self._history.done_last
        starts = [step for step in (None, *self._history.done) if step in self._starts]
        goal = starts[-runs:][0] if starts else None
        faults = self._go(self._undo, "Undo", goal, self._starts.get(goal))
        faults += self._go(self._redo, "Redo", last, end)
        if faults:  # One fault would otherwise fail every later run too.
            self._starts.clear()
            end = PoolContent(self.document.pool.path)
        self._starts[self._history.done_last] = end
        self.counts["runs"] += 1
        return faults

    def _go(self, take_step, verb, goal, wanted):
        labels = []
        while self._history.done_last is not goal:
            undone, label = len(self._history.undone), getattr(self._history, f"{verb.lower()}_label")
            take_step()
            if len(self._history.undone) != undone + (1 if verb == "Undo" else -1) or not label:
                return [f"{verb} {label} did not take its step, after {labels[-12:]}"]
            labels.append(label)
        self.counts[verb] += len(labels)
        if wanted is None:
            return []
        found = PoolContent(self.document.pool.path)
        self._erased |= wanted.purged_by(found)
        self._orphans |= wanted.children_of(self._erased)
        for content in (wanted, found):
            content.erase(self._erased, self._orphans)
        return [f"After {verb} of {labels[-12:]}, {difference}" for difference in wanted.differences(found)]
