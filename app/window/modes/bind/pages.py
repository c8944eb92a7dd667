"""The pages of the Bind view's panel. The page on show decides what a drag in the viewport does."""

from enum import StrEnum


class BindPage(StrEnum):
    PLACEMENT = "Placement"
    SCENERY = "Scenery"
    JOINTS = "Joints"
    WEIGHTS = "Weights"


PAGE_TIPS = {
    BindPage.PLACEMENT: "Correct which way round the mesh is, its size and its pose.",
    BindPage.SCENERY: "Choose which pieces of the mesh are bound, left standing or removed.",
    BindPage.JOINTS: "Drag the creature's joints into place in the mesh.",
    BindPage.WEIGHTS: "Paint how much each bone moves the mesh.",
}
