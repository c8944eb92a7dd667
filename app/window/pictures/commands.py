"""The commands that save pictures, and the one that shows silhouettes."""

from beastwright.app.window.actions import Command
from beastwright.app.window.main_window import MainWindow
from beastwright.app.window.pictures.save_view import save_view
from beastwright.viewer.images.options import ConceptOptions

# fmt: off
PICTURE_COMMANDS: tuple[Command[MainWindow], ...] = (
    Command("save_view", "&File", "Save View…", ("Ctrl+Shift+E", "F12"),
            "Save what the view shows as a large picture, or as passes for painting over", save_view, before="quit",
            keywords="export render screenshot image PNG PSD Photoshop Krita layers paintover"),
    Command("concept", "&File", "Concept Sheet…", (), "Draw views, expressions, colourways and notes on one page",
            lambda w: w.creatures.export(w.mode, ConceptOptions.format), lambda w: w.document.generations,
            before="quit", keywords="export model sheet turnaround orthographic PNG"),
    Command("silhouettes", "&View", "Silhouettes", ("Z",), "Show flat black shapes, or go back to the lighting before",
            lambda w: w.view_settings.toggle_silhouettes(), checked=lambda w: w.view_settings.silhouettes,
            icon="silhouettes", before="wireframe"),
)
# fmt: on
