"""Asks for a brief and its settings, or for new settings."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from beastwright.app.window.widgets.basic import ComboBox, dialog_buttons, label, push_button, row
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.genetics.breeding.gene_mask import SHAPE, GeneMask
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.pool import Pool
from beastwright.core.rating.campaign import Campaign
from beastwright.core.rating.settings import CLIPS, COUNTS, LEAST_RATINGS, LEAST_SECONDS, CampaignSettings, clean_brief

_MASKS = {
    "Shape, coat and motion": "",
    "Shape alone": SHAPE,
    "Coat alone": "coat",
    "Motion alone": "motion",
    "Coat and motion": "coat, motion",
    "Head alone": "head",
}


class BriefDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        use: Callable[[str, CampaignSettings, list[int]], None],
        settings: CampaignSettings,
        text: str = "",
        parents: Sequence[Entry] = (),
        pool: Pool | None = None,
    ) -> None:
        """It stays open for as long as `use` refuses the text, the settings and the ids of those to start from.

        With a `pool`, it asks for a new brief there, and offers to resume one that is nearly the same.
        """
        super().__init__(parent)
        self.setWindowTitle("New Brief" if pool else "Terms")
        self._use, self._settings, self._pool = use, settings, pool
        self._similar: Campaign | None = None
        self.resumed: Campaign | None = None
        """This is the brief that the artist chose in place of a new one."""
        self.text = QPlainTextEdit(text, placeholderText="A friendly, heavy swamp grazer", tabChangesFocus=True)
        self.text.setFixedHeight(4 * self.fontMetrics().lineSpacing())
        self.start, self.varied, self.clip = ComboBox("Start from"), ComboBox("Breed"), ComboBox("Show them")
        self.start.addItem("A fresh roll, within the ranges", [])
        if parents:
            names = ", ".join(entry.name for entry in parents[:3])
            if len(parents) > 3:
                names += "…"
            self.start.addItem(f"The picked parents: {names}", [entry.id for entry in parents])
            self.start.setCurrentIndex(1)
        self.start.setToolTip("To start from your own creatures, pick them as parents first.")
        self.genes = QLineEdit(", ".join(settings.mask.keys), placeholderText="legs, head.horn, tail.length")
        for title, words in {**_MASKS, "These parts and genes…": None}.items():
            self.varied.addItem(title, words)
        masks = [GeneMask.named(words.split(",")) for words in _MASKS.values()]
        self.varied.setCurrentIndex([*masks, settings.mask].index(settings.mask))
        self.clip.addItems([clip.title() for clip in CLIPS])
        self.clip.setCurrentIndex(CLIPS.index(settings.clip))
        self.count, self.ratings = NumberField(*COUNTS, 1, 0), NumberField(*LEAST_RATINGS, 1, 0)
        self.minutes = NumberField(LEAST_SECONDS[0] / 60, LEAST_SECONDS[1] / 60, 0.5, 1)
        self.mutation = NumberField(0, 100, 1, 0, " %")
        self.problem = label(name="problem", wrap=True)
        buttons, self._ok = dialog_buttons(self, "Start" if pool else "Apply")
        self.resume = push_button("Resume That Brief", "Go on with the brief that the pool has.", self._resume)
        self.separate = push_button("Start a Separate One", "Begin again, with no ratings.", self._submit)
        self._choice = row(self.resume, self.separate, spacing=8)

        self._form = form = QFormLayout(self)
        for title, field in (
            ("Brief", self.text),
            ("Start from", self.start),
            ("Breed", self.varied),
            ("", self.genes),
        ):
            form.addRow(title, field)
        form.addRow("Raters see them", self.clip)
        for title, number, value, unit in (
            ("A generation has", self.count, settings.count, "creatures"),
            ("It ends after", self.ratings, settings.least_ratings, "people have rated each"),
            ("and at least", self.minutes, settings.least_seconds / 60, "minutes"),
            ("Mutation", self.mutation, settings.mutation, "of the genes; more if few are bred"),
        ):
            number.show_value(value)
            number.setAccessibleName(f"{title} so many {unit}" if number is not self.mutation else title)
            form.addRow(title, row(number, label(unit, "quiet"), spacing=8))
        form.addRow(self.problem)
        form.addRow(self._choice)
        form.addRow(buttons)
        form.setRowVisible(self.start, pool is not None)
        self.varied.currentIndexChanged.connect(self._show_genes)
        self.varied.activated.connect(lambda: self.genes.setFocus() if self.genes.isVisible() else None)
        self.text.textChanged.connect(self._clear_problem)
        self.genes.setToolTip("Parts as in the Steer panel, or genes' keys as in the manual, with commas between.")
        self.genes.setAccessibleName("Parts and genes")
        self.text.setAccessibleName("Brief")
        self._show_genes()
        self._clear_problem()
        self.setMinimumWidth(500)

    def accept(self) -> None:
        try:
            if not (self._pool and self._offer_similar(self._pool, clean_brief(self.text.toPlainText()))):
                self._submit()
        except BeastwrightError as error:
            self.problem.setText(str(error))

    def _offer_similar(self, pool: Pool, text: str) -> bool:
        same = Campaign.find(pool, text)
        self._similar = same or next(iter(Campaign.similar(pool, text)), None)
        if self._similar is None:
            return False
        known = f"{quoted(self._similar.brief().text, 200)}, with {self._similar.rating_count():,} ratings"
        self.problem.setText(f"This pool has {'that' if same else 'nearly that'} brief already: {known}.")
        self._form.setRowVisible(self._choice, True)
        self.separate.setVisible(same is None)
        self._ok.setEnabled(False)
        self._form.activate()
        self.resize(self.width(), self.heightForWidth(self.width()))
        return True

    def _resume(self) -> None:
        self.resumed = self._similar
        super().accept()

    def _clear_problem(self) -> None:
        self.problem.clear()
        self._ok.setEnabled(True)
        self._form.setRowVisible(self._choice, False)

    def _submit(self) -> None:
        words = self.genes.text() if self.varied.currentData() is None else self.varied.currentData()
        same_time = self.minutes.value() == round(self._settings.least_seconds / 60, 1)
        try:
            settings = replace(
                self._settings,
                count=round(self.count.value()),
                least_ratings=round(self.ratings.value()),
                least_seconds=self._settings.least_seconds if same_time else 60 * self.minutes.value(),
                mutation=self.mutation.value(),
                mask=GeneMask.named(words.split(",")),
                clip=CLIPS[self.clip.currentIndex()],
            )
            self._use(clean_brief(self.text.toPlainText()), settings, self.start.currentData())
        except BeastwrightError as error:
            self.problem.setText(str(error))
        else:
            super().accept()

    def _show_genes(self) -> None:
        self._form.setRowVisible(self.genes, self.varied.currentData() is None)
