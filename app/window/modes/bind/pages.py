"""The pages of the Bind view's panel. The page on show decides what a drag in the viewport does."""

from enum import StrEnum


class Page(StrEnum):
    PLACEMENT = "Placement"
    SCENERY = "Scenery"
    JOINTS = "Joints"
    WEIGHTS = "Weights"


PAGE_TIPS = {
    Page.PLACEMENT: "Correct which way round the mesh is, its size and its pose.",
    Page.SCENERY: "Choose which pieces of the mesh are bound, left standing or removed.",
    Page.JOINTS: "Drag the creature's joints into place in the mesh.",
    Page.WEIGHTS: "Paint how much each bone moves the mesh.",
}
