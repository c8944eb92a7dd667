"""Every command of the Stage window."""

from beastwright.app.state.stage_session import StageSession
from beastwright.app.window.actions import Command, show_help
from beastwright.app.window.command_palette import run_from_palette
from beastwright.app.window.stage.panel import TABS
from beastwright.app.window.stage.window import StageWindow
from beastwright.app.window.widgets.keyboard_pointer import POINTER_KEYS, start_pointer
from beastwright.core.stage.stage_file import EXAMPLE

_TAB_TIPS = "Shape the terrain and the light", "Draw roads and trails", "Paint props and creatures", "Place herds"


def _tab(number: int) -> Command[StageWindow]:
    title, key = TABS[number], str(number + 1)
    return Command(
        title.lower(), "&Tools", title, (key,), _TAB_TIPS[number], lambda w: w.panel.tabs.setCurrentIndex(number)
    )


# fmt: off
COMMANDS: tuple[Command[StageWindow], ...] = (
    Command("new", "&File", "New Stage", ("Ctrl+N",), "Start with bare land", lambda w: w.files.new()),
    Command("open", "&File", "Open Stage…", ("Ctrl+O",), "Open a .stage file", lambda w: w.files.choose()),
    Command("example", "&File", "Open the Example", (), "A herd, a giant and a town", lambda w: w.files.open(EXAMPLE)),
    Command("save", "&File", "Save", ("Ctrl+S",), "Save the stage with its creatures", lambda w: w.files.save()),
    Command("save_as", "&File", "Save As…", ("Ctrl+Shift+S",), "Save it under another name",
            lambda w: w.files.save(asking=True)),
    Command("png", "&File", "Render Picture…", ("Ctrl+R",), "Write this moment as a PNG",
            lambda w: w.files.write("png", w.view.seconds), short_title="Picture", starts_group=True),
    Command("webp", "&File", "Render Clip…", ("Ctrl+Shift+R",), "Write a looping WebP",
            lambda w: w.files.write("webp", 0), short_title="Clip"),
    Command("gif", "&File", "Render GIF…", (), "Write a looping GIF", lambda w: w.files.write("gif", 0)),
    Command("glb", "&File", "Export GLB…", ("Ctrl+E",), "Write it all as one animated scene",
            lambda w: w.files.write("glb", 0), short_title="Export", icon="export"),
    Command("close", "&File", "Close", ("Ctrl+W",), "It will be as you left it", lambda w: w.close(),
            starts_group=True),

    Command("undo", "&Edit", "Undo", ("Ctrl+Z",), "Take back the last change", lambda w: w.undo(),
            lambda w: not w.stage_controller.dragging),
    Command("redo", "&Edit", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), "Do again what was undone",
            lambda w: w.redo(), lambda w: not w.stage_controller.dragging),
    Command("finish", "&Edit", "Deselect", ("Esc", "Return"), "Leave this one, so that the next click starts another",
            lambda w: w.do(StageSession.deselect), lambda w: w.selection, short_title="Finish",
            starts_group=True),
    Command("delete", "&Edit", "Delete", ("Del", "Backspace"), "Delete the selected point, road or herd",
            lambda w: w.delete(w.stage_session.point is None), lambda w: w.selection),
    Command("delete_whole", "&Edit", "Delete Road or Herd", ("Shift+Del", "Shift+Backspace"),
            "Delete all of the selected one",
            lambda w: w.delete(True), lambda w: w.selection, short_title="Delete"),

    *map(_tab, range(len(TABS))),
    Command("reseed", "&Tools", "Re-roll", ("R",), "Roll another land, or other members of the selected herd",
            lambda w: w.do(StageSession.reseed, "Re-roll", w.selection or "terrain"),
            lambda w: w.panel.tab == "Land" or w.selection == "herd", icon="roll", starts_group=True),
    Command("layout", "&Tools", "Load a Layout…", (), "Replace the roads with the dark lines of a picture",
            lambda w: w.files.choose_layout(), short_title="Load a layout picture…"),
    Command("erase", "&Tools", "Erase", ("E",), "Have the brush erase. Holding Ctrl does so too",
            lambda w: w.toggle_erasing(), lambda w: w.panel.tab == "Paint", lambda w: w.stage_controller.erasing,
            starts_group=True),
    Command("smaller", "&Tools", "Smaller Brush", ("[",), "Shrink the brush", lambda w: w.scale_brush(0.8),
            lambda w: w.panel.tab == "Paint"),
    Command("larger", "&Tools", "Larger Brush", ("]",), "Widen the brush", lambda w: w.scale_brush(1.25),
            lambda w: w.panel.tab == "Paint"),
    Command("scatter", "&Tools", "Scatter", (), "Fill the whole land at this density, in place of all of this kind",
            lambda w: w.scatter(), lambda w: w.panel.tab == "Paint"),
    Command("reset", "&Tools", "Reset", (), "Remove all of this kind", lambda w: w.do(StageSession.reset),
            lambda w: w.can_reset),

    Command("play", "&View", "Play or Pause", ("Space",), "Play or pause", lambda w: w.view.play(not w.view.playing),
            icon="play"),
    Command("frame", "&View", "Frame", ("F",), "Close in on the selected herd, or show the whole land",
            lambda w: w.frame()),
    Command("back", "&View", "Back to the Shot", ("B",), "Put the camera where it was before Frame",
            lambda w: w.go_back(), lambda w: w.stage_session.shot, short_title="Back"),
    Command("pointer", "&View", "Keyboard Pointer", (POINTER_KEYS,), "Click and drag in the view with the arrow keys",
            lambda w: start_pointer(w.view, w.status_bar.announce)),
    Command("dummies", "&View", "Dummy Geometry", ("D",), "Draw quick stand-ins. Renders are not affected",
            lambda w: w.toggle("dummies"), checked=lambda w: w.view.dummies, short_title="Dummies", starts_group=True),
    Command("roads_only", "&View", "Roads Only", ("O",), "Hide the props and creatures. Renders are not affected",
            lambda w: w.toggle("roads_only"), checked=lambda w: w.view.roads_only, short_title="Roads only"),

    Command("palette", "&Help", "Find a Command…", ("Ctrl+K", "Ctrl+Shift+P"), "Search the menus",
            run_from_palette),
    Command("shortcuts", "&Help", "Keys and Mouse", ("F1",), "List every shortcut",
            lambda w: show_help(COMMANDS, w, MOUSE)),
)
# fmt: on

MOUSE: tuple[tuple[str, str], ...] = (
    ("Drag", "Orbit, paint, or move a point or herd"),
    ("Middle-drag, Alt-drag", "Orbit, whatever the tool"),
    ("Shift-drag, right-drag", "Pan"),
    ("Wheel", "Zoom toward the pointer"),
    ("Click", "Add a road's point, or a herd"),
    ("Ctrl+click, Ctrl-drag", "Delete a point, or erase"),
)
