"""The Pose view's menus of stock poses and generated clips."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtWidgets import QMenu, QToolButton

from beastwright.app.window.modes.pose.clip_preview import ClipPreview, take_pose
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.app.window.widgets.basic import menu_button
from beastwright.core.vectors import Floats
from beastwright.rig.motion.clip_catalogue import CLIP_SETS, STOCK_POSES, clip_title
from beastwright.rig.motion.stock_poses import stock_pose


def add_clip_menus(menu: QMenu, clips: Collection[str], chosen: Callable[[str], object], title: str = "{}") -> None:
    """Add a submenu for each set, with those of its clips that are in `clips`."""
    for set_name, names in CLIP_SETS.items():
        inner = menu.addMenu(title.format(set_name.capitalize()))
        for name in names:
            if name in clips:
                inner.addAction(clip_title(name), partial(chosen, name))


def apply_stock_pose(controller: PoseController, name: str) -> None:
    """A view that showed the whole creature shows all of the new pose."""

    def take(values: Floats) -> None:
        take_pose(controller, "Apply Stock Pose", values)
        controller.view.refit()

    controller.generate(partial(stock_pose, name=name), take)


def add_stock_poses(menu: QMenu, controller: PoseController) -> None:
    for name in STOCK_POSES:
        menu.addAction(name.capitalize(), partial(apply_stock_pose, controller, name))


def library_button(controller: PoseController, preview: ClipPreview) -> QToolButton:
    def fill(menu: QMenu) -> None:
        if not (clip_generator := controller.model and controller.model.clip_generator):
            return

        add_stock_poses(menu, controller)
        menu.addSeparator()
        add_clip_menus(menu, clip_generator.clips, preview.open, "Preview {} Clips")

    return menu_button("Library", "Take on a stock pose, or preview a generated clip.", fill)
