"""The Physics view's panel, which shows only the options that the chosen behaviour uses."""

import math
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from beastwright.app.window.modes.physics.controller import PhysicsController
from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.basic import ComboBox, check_box, label, row, scrolling_stack, stack, style_as_panel
from beastwright.app.window.widgets.slider_row import SliderRow, row_title
from beastwright.rig.motion.clip_catalogue import WALK, clip_title
from beastwright.rig.physics.options import BEHAVIOURS, CONTROLLERS, LIMITS, PARTS, SCENERY, USUAL_BLENDS
from beastwright.viewer.widgets.physics_viewport import AIDS

_DEGREE = math.pi / 180
_SLIDERS = {  # Each has a title, tip, limits, step, suffix, and the option's value for one of its units.
    "strength": ("Strength", "Of the motors, and of a limp body's stiffness.", LIMITS["strength"], 0.05, "", 1.0),
    "damping": ("Damping", "More is sluggish, and less is springy.", LIMITS["damping"], 0.05, "", 1.0),
    "push": ("Push", "1 would tip over a statue of it.", LIMITS["push"], 0.05, "", 1.0),
    "toward": ("Toward", "0° is forward, and 90° is its left.", (-180, 180), 5, "°", _DEGREE),
    "root_spring": ("Root spring", "Unseen help, up to this share of its weight.", (0, 100), 1, " %", 0.01),
    "drop": ("Drop from", "Start this high up.", (0, 9.9), 0.1, " m", 1.0),
}
_OPTIONS_USED = {
    "ragdoll": {"clip", "toward", "drop"},
    "stand": {"controller", "root_spring", "drop"},
    "shove": {"controller", "root_spring", "push", "toward"},
    "track": {"clip", "controller"},
    "follow_through": {"clip", "controller"},
}
_ALWAYS, _IN_A_FILE = {"strength", "damping", "obstacles"}, {"clip", "drop", "controller", "root_spring"}


class PhysicsPanel(QWidget):
    def __init__(self, controller: PhysicsController) -> None:
        super().__init__()
        self._controller = controller
        style_as_panel(self)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 38))
        self._about, self.problem = label(name="quiet", wrap=True), label(name="problem", wrap=True)
        behaviours = {name: clip_title(name) for name in BEHAVIOURS}
        self.behaviours = ComboBox("Behaviour", behaviours | {None: "From a Python file…"})
        self.behaviours.activated.connect(self._choose)
        controllers = {name: name.title() if name == "fuzzy" else name.upper() for name in CONTROLLERS}
        self.choices = {
            "clip": ComboBox("Clip"),
            "controller": ComboBox("Controller", controllers),
            "obstacles": ComboBox("Obstacles", {name: name.title() or "None" for name in ("", *SCENERY)}),
        }
        self.sliders = {key: SliderRow(*facts[:4], suffix=facts[4]) for key, facts in _SLIDERS.items()}
        tip = "0% is the clip as it is, and 100% is physics."
        self.blends = {part: SliderRow(part.title(), tip, (0, 100), 5, suffix=" %") for part in PARTS}
        self.aids = {name: check_box(name, tip) for name, tip in AIDS.items()}
        titled = {key: row(row_title(key.title()), choices) for key, choices in self.choices.items()}
        self._rows = {"clip": titled["clip"], **self.sliders, **titled}
        self._blending = label("How much is physics", "title")
        self._lay_out()
        for key, choices in self.choices.items():
            choices.activated.connect(partial(self._pick, key))
        for key, slider in self.sliders.items():
            slider.edited.connect(partial(self._slide, key))
        for part, slider in self.blends.items():
            slider.edited.connect(partial(self._blend, part))
        for box in self.aids.values():
            box.toggled.connect(self._show_aids)
        controller.changed.connect(self._refresh)

    def _lay_out(self) -> None:
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        items = self._about, self.problem, *self._rows.values(), self._blending, *self.blends.values()
        area, aids = scrolling_stack(*items, spacing=5), list(self.aids.values())
        stack(self, self.behaviours, area, row(*aids[:2]), row(*aids[2:]), spacing=6, growing=area)

    def _refresh(self) -> None:
        controller = self._controller
        behaviour, options, layout = controller.behaviour, controller.options, controller.layout
        self.behaviours.select(behaviour)
        self._about.setText(BEHAVIOURS.get(behaviour, "Your own behaviour. Restart reads the file again."))
        self.problem.setText(controller.problem)
        self.problem.setVisible(bool(controller.problem))
        used, usual = _ALWAYS | _OPTIONS_USED.get(behaviour, _IN_A_FILE), USUAL_BLENDS.get(behaviour, {})
        for key, widget in self._rows.items():
            widget.setVisible(key in used)
        for key, slider in self.sliders.items():
            slider.show_values([round(getattr(options, key) / _SLIDERS[key][-1], 2)])
        self._blending.setVisible(bool(usual))
        for part, slider in self.blends.items():
            slider.setVisible(bool(usual and layout and part in layout.parts))
            slider.show_values([100 * {**usual, **options.blends}.get(part, 0)])
        clips, names = self.choices["clip"], layout.clips if layout else []
        if not usual:
            names = ["", *names]
        clips.set_items({name: clip_title(name) or "None" for name in names})
        clips.select(options.clip or (WALK if usual else ""))
        self.choices["controller"].select(options.controller)
        self.choices["obstacles"].select(next(iter(options.obstacles), ""))

    def _choose(self) -> None:
        if (behaviour := self.behaviours.currentData()) is None:
            folder = self._controller.context.document.pool.path.parent
            title, kinds = "Run a Behaviour That You Trust", "Python files (*.py)"
            behaviour = next(map(str, prompts.files_to_open(self, title, folder, kinds)), None)
            if behaviour and self.behaviours.findData(behaviour) < 0:
                self.behaviours.insertItem(self.behaviours.count() - 1, Path(behaviour).name, behaviour)
        if behaviour:
            self._controller.choose(behaviour)
        self._refresh()

    def _pick(self, key: str, _: int) -> None:
        value = self.choices[key].currentData()
        if key == "obstacles":
            self._controller.choose_obstacle(value)
        else:
            self._controller.tune(**{key: value or None})

    def _slide(self, key: str, values: list[float]) -> None:
        low, high = LIMITS[key]
        self._controller.tune(**{key: min(max(values[0] * _SLIDERS[key][-1], low), high)})

    def _blend(self, part: str, values: list[float]) -> None:
        self._controller.tune(blends={**self._controller.options.blends, part: values[0] / 100})

    def _show_aids(self) -> None:
        self._controller.show_aids({name for name, box in self.aids.items() if box.isChecked()})
