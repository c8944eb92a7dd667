"""The main window's commands. Its menus, buttons, tooltips and list of shortcuts are all built from these."""

import sys
from collections.abc import Sequence
from operator import methodcaller

from beastwright.app.system import notices
from beastwright.app.window.actions import Command, show_help
from beastwright.app.window.command_palette import run_from_palette
from beastwright.app.window.main_window import MainWindow
from beastwright.app.window.modes.registry import MODES
from beastwright.app.window.panel_commands import PANEL_COMMANDS
from beastwright.app.window.pictures.commands import PICTURE_COMMANDS
from beastwright.app.window.widgets.keyboard_pointer import POINTER_KEYS, start_pointer
from beastwright.core.marks import MOST_STARS
from beastwright.rig.export_options import FORMATS, PRESETS
from beastwright.rig.motion.clip_catalogue import IDLE, RUN, WALK
from beastwright.viewer.images.options import FILM_FORMATS
from beastwright.viewer.scene.lighting import LIGHTINGS

_FIRST_MENUS, _LAST_MENUS = ("&File", "&Edit", "&Breed", "&Design", "&Motion"), ("S&tage", "&View", "&Help")
_EXPORT_WORDS = " ".join(
    (*FORMATS, *FILM_FORMATS, *(preset.title for preset in PRESETS.values()), "save game engine 3D print turntable")
)


def _lighting(key: str, number: int) -> Command[MainWindow]:
    return Command(
        f"light_{key}",
        "&View",
        f"{LIGHTINGS[key].title} Lighting",
        (f"F{4 + number}",),
        LIGHTINGS[key].purpose,
        lambda w: w.view_settings.set_lighting(key),
        checked=lambda w: w.view_settings.lighting == key,
        starts_group=number == 1,
        submenu="Lighting",
    )


def _view_option(key: str, title: str, shortcut: str, tip: str, starts_group: bool = False) -> Command[MainWindow]:
    return Command(
        key,
        "&View",
        title,
        (shortcut,),
        tip,
        lambda w: w.view_settings.toggle(key),
        lambda w: w.central_view.close_up,
        lambda w: w.view_settings.shows(key),
        starts_group=starts_group,
    )


def _stars(count: int) -> Command[MainWindow]:
    title = {0: "No Stars", 1: "1 Star"}.get(count, f"{count} Stars")
    return Command(
        f"stars{count}",
        "&Edit",
        title,
        (f"Ctrl+{count}",),
        "Rate the selected creatures",
        lambda w: w.creatures.rate(count),
        lambda w: w.subjects(),
        starts_group=not count,
        submenu="Stars",
    )


def _clip(clip: str, title: str, shortcuts: tuple[str, ...]) -> Command[MainWindow]:
    return Command(
        title.lower(),
        "&Motion",
        title,
        shortcuts,
        f"Have them {title.lower()}, or bring them to rest again",
        lambda w: w.mode.toggle_clip(clip),
        lambda w: w.mode.can_choose_clip,
        lambda w: w.mode.clip == clip,
    )


def _show_example_stage(window: MainWindow) -> None:
    from beastwright.core.stage.stage_file import EXAMPLE

    window.show_stage(EXAMPLE)


def _in_menu_order(commands: Sequence[Command[MainWindow]]) -> tuple[Command[MainWindow], ...]:
    """A menu that a mode adds goes between the first menus and the last."""
    listed = [command for command in commands if not command.before]
    for command in commands:
        if command.before:
            listed.insert([other.key for other in listed].index(command.before), command)
    added = [command.menu for command in listed if command.menu not in _LAST_MENUS]
    menus = [*_FIRST_MENUS, *added, *_LAST_MENUS]
    return tuple(sorted(listed, key=lambda command: menus.index(command.menu)))


# fmt: off
_WINDOW_COMMANDS: tuple[Command[MainWindow], ...] = (
    Command("new", "&File", "New Pool…", ("Ctrl+N",), "Start a new pool", lambda w: w.files.new_pool()),
    Command("open", "&File", "Open Pool…", ("Ctrl+O",), "Open another pool", lambda w: w.files.choose_pool()),
    Command("merge", "&File", "Merge Pool…", (), "Add all of another pool to this one", lambda w: w.files.merge_pool()),
    Command("backup", "&File", "Back Up Pool…", (), "Write a copy of this pool", lambda w: w.files.back_up()),
    Command("import", "&File", "Add Creatures…", ("Ctrl+I",), "Add creature files or exported GLBs to the pool",
            lambda w: w.files.choose_creatures(), starts_group=True, keywords="import load"),
    Command("export", "&File", "Export…", ("Ctrl+E",), "Write skinned, rigged creatures for other programs",
            lambda w: w.creatures.export(w.mode), lambda w: w.document.generations, icon="export",
            keywords=_EXPORT_WORDS),
    Command("to_blender", "&File", "Send to Blender", ("Ctrl+Shift+B",),
            "Open the selected creature in Blender, as quads on a control rig",
            lambda w: w.blender.send(w.subjects()[0]), lambda w: len(w.subjects()) == 1, starts_group=True),
    Command("addon", "&File", "Save Blender Add-on…", (), "Write the add-on's zip, to install in Blender",
            lambda w: w.blender.save_addon()),
    Command("locate_blender", "&File", "Locate Blender…", (), "Choose the program that Send to Blender starts",
            lambda w: w.blender.locate()),
    Command("lineup", "&File", "Save Lineup…", ("Shift+L",), "Draw creatures at true scale, beside a person",
            lambda w: w.creatures.save_lineup(), lambda w: w.document.generations, starts_group=True,
            keywords="size chart comparison picture PNG"),
    Command("quit", "&File", "Quit", ("Ctrl+Q",), "Everything is already saved", lambda w: w.close(),
            starts_group=True),

    Command("undo", "&Edit", "Undo", ("Ctrl+Z",), "Take back the last action", lambda w: w.undo()),
    Command("redo", "&Edit", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), "Do again what was undone",
            lambda w: w.context.redo()),
    Command("rename", "&Edit", "Rename…", ("F2",), "Rename the selected creature", lambda w: w.creatures.rename(),
            lambda w: len(w.subjects()) == 1, starts_group=True),
    Command("duplicate", "&Edit", "Duplicate", ("Ctrl+Shift+D",), "Copy the selected creatures, with all of their work",
            lambda w: w.creatures.duplicate(), lambda w: w.subjects()),
    Command("delete", "&Edit", "Delete", ("Del", "Backspace"), "Move the selected creatures to the trash",
            lambda w: w.creatures.delete(w.mode), lambda w: w.subjects()),
    Command("restore", "&Edit", "Restore", (), "Bring the selected creatures back from the trash",
            lambda w: w.creatures.restore(), lambda w: w.selection.trashed()),
    Command("purge", "&Edit", "Empty Trash…", (), "Erase the creatures in the trash for good",
            lambda w: w.creatures.empty_trash(), lambda w: w.document.has_trash, short_title="Empty trash"),
    *map(_stars, range(MOST_STARS + 1)),
    Command("find", "&Edit", "Search Pool", ("Ctrl+F",), "Find creatures by name", lambda w: w.search(),
            starts_group=True),
    Command("like", "&Edit", "More Like This", ("L",), "Sort the pool by likeness to the selected creature",
            lambda w: w.show_like(), lambda w: w.subjects(), short_title="Similar"),

    Command("roll", "&Breed", "Roll", ("R",), "Roll a new generation within the ranges",
            lambda w: w.context.generations.roll(),
            lambda w: w.mode.allows_breeding, icon="roll", keywords="random generate"),
    Command("breed", "&Breed", "Breed", ("Space", "B"), "Breed a new generation from the parents",
            lambda w: w.context.generations.breed(), lambda w: w.mode.allows_breeding, icon="breed",
            keywords="cross mutate variations"),
    Command("make_set", "&Breed", "Make a Set…", ("Shift+M",), "Make its ages, colourways and role variants",
            lambda w: w.creatures.make_set(), lambda w: len(w.subjects()) == 1,
            keywords="baby juvenile young adolescent adult elder ancient runt elite boss lineup recolour colorways"),
    Command("pick", "&Breed", "Use as Parent", ("P",), "Pick or unpick the selected creatures as parents",
            lambda w: w.creatures.toggle_parents(), lambda w: w.subjects(), lambda w: w.creatures.are_parents(),
            "Parent", starts_group=True),
    Command("favourite", "&Breed", "Favourite Parent", ("Shift+P",), "Have it count three times, and stay in the grid",
            lambda w: w.context.run_edit(w.document.picking.toggle_favourite, w.subjects()[0].id),
            lambda w: len(w.subjects()) == 1, lambda w: any(w.document.is_favourite(e.id) for e in w.subjects()[:1])),
    Command("locks", "&Breed", "Locks and Taste", ("S",), "Keep some parts exactly, and see what has been learned",
            lambda w: w.show_locks(), short_title="Locked"),
    Command("clear", "&Breed", "Clear Parents", ("C",), "Unpick every parent",
            lambda w: w.context.run_edit(w.document.picking.set_picks, ()),
            lambda w: w.document.picks, short_title="Clear"),
    Command("back", "&Breed", "Previous Generation", ("Alt+Left", "["), "Show the generation before",
            lambda w: w.context.run_edit(w.document.step_generation, -1),
            lambda w: w.document.position > 1, icon="left",
            starts_group=True),
    Command("forward", "&Breed", "Next Generation", ("Alt+Right", "]"), "Show the generation after",
            lambda w: w.context.run_edit(w.document.step_generation, 1),
            lambda w: w.document.position < len(w.document.generations), icon="right"),
    Command("tree", "&Breed", "Family Tree", ("Y",), "See who came from whom, and branch from any ancestor",
            lambda w: w.tool_windows.show_tree(next((entry.id for entry in w.subjects()), None)), starts_group=True),
    Command("insight", "&Breed", "Insight", ("Shift+Y",), "Chart the pool's traits",
            lambda w: w.tool_windows.show_insight()),
    Command("crowd", "&Breed", "Crowd Rating", ("Shift+C",), "Have a team breed toward a brief, from their browsers",
            lambda w: w.tool_windows.show_crowd()),

    _clip(IDLE, "Idle", ("7",)),
    _clip(WALK, "Walk", ("W", "8")),
    _clip(RUN, "Run", ("Shift+W", "9")),
    Command("pause", "&Motion", "Pause", ("0",), "Pause or go on", lambda w: w.mode.toggle_pause(),
            lambda w: w.mode.can_pause, lambda w: w.mode.paused, icon="pause"),
    Command("play_pause", "&Pose", "Play or Pause", ("Space",), "Play or pause the clip",
            lambda w: w.mode.toggle_pause(), lambda w: w.mode.space_plays, icon="play", before="previous_key"),

    Command("fit", "Me&sh", "Fit a Creature to a Mesh…", ("Ctrl+Shift+I",),
            "Find the genes that match an animal from anywhere", lambda w: w.files.fit_mesh(), before="bind",
            keywords="import sculpt scan"),

    Command("stage", "S&tage", "Open the Stage", ("Shift+S",), "Show the selected creature in a herd and a place",
            lambda w: w.show_stage(), short_title="Stage", icon="stage"),
    Command("example_stage", "S&tage", "Open the Example Stage", (), "A herd, a giant and a town",
            _show_example_stage),

    Command("grid", "&View", "Back to Grid", ("Esc",), "Return to the grid",
            lambda w: w.central_view.back_out(), short_title="Grid", icon="left"),
    Command("frame", "&View", "Frame", ("F",), "Show the whole creature, or turn the grid back",
            lambda w: w.mode.frame()),
    Command("pointer", "&View", "Keyboard Pointer", (POINTER_KEYS,), "Click and drag in the view with the arrow keys",
            lambda w: start_pointer(w.mode.viewport, w.context.announced.emit)),
    Command("skin", "&View", "Skin", ("1",), "One continuous surface", lambda w: w.context.set_geometry("skin"),
            checked=lambda w: w.geometry_shown == "skin", starts_group=True),
    Command("proxy", "&View", "Proxy", ("2",), "A primitive for each segment",
            lambda w: w.context.set_geometry("proxy"), checked=lambda w: w.context.geometry == "proxy"),
    Command("mesh", "&View", "Bound Mesh", ("H",), "Your own meshes, on the creatures that have them",
            lambda w: w.context.set_geometry("mesh"), lambda w: w.document.meshed and not w.mode.reshapes,
            lambda w: w.geometry_shown == "mesh", "Mesh"),
    _view_option("wireframe", "Wireframe", "3", "Show the edges of the polygons", starts_group=True),
    _view_option("skeleton", "Skeleton", "4", "Show the bones through the skin"),
    _view_option("floor", "Floor", "5", "Show the floor's lines"),
    _view_option("shadow", "Shadow", "6", "Cast shadows"),
    *map(_lighting, LIGHTINGS, range(1, len(LIGHTINGS) + 1)),

    Command("side_panels", "&View", "Side Panels", ("Ctrl+\\",), "Give the view the whole window, or bring them back",
            lambda w: w.dock_layout.stow(not w.dock_layout.stowed), checked=lambda w: not w.dock_layout.stowed,
            starts_group=True),
    *PANEL_COMMANDS,
    Command("palette", "&Help", "Find a Command…", ("Ctrl+K", "Ctrl+Shift+P"), "Search the menus",
            run_from_palette),
    Command("shortcuts", "&Help", "Keys and Mouse", ("F1",), "List every shortcut",
            lambda w: show_help(COMMANDS, w, MOUSE)),
    Command("desktop", "&Help", "Add to Applications Menu", (), "Start Beastwright from the desktop, on Linux",
            lambda w: w.files.add_to_menu(), lambda w: sys.platform == "linux"),
    Command("licences", "&Help", "Third-Party Licences", (), "Read the licences of the libraries in the installed app",
            lambda w: notices.show(), lambda w: notices.PATH.exists()),
)
# fmt: on
_MODE_COMMANDS = [command.via(methodcaller("mode_named", mode.name)) for mode in MODES for command in mode.commands()]
COMMANDS: tuple[Command[MainWindow], ...] = _in_menu_order([*_WINDOW_COMMANDS, *PICTURE_COMMANDS, *_MODE_COMMANDS])

MOUSE: tuple[tuple[str, str], ...] = (
    ("Click", "Pick or unpick a parent"),
    ("Shift+click", "Make it a favourite parent"),
    ("Double-click, Enter", "Open a creature in the large viewport"),
    ("Drag", "Turn the creatures"),
    ("Shift-drag, right-drag", "Pan the viewport"),
    ("Wheel", "Zoom the viewport"),
    ("Click a part", "Select it, to design or pose"),
    ("Double-click a part", "Close in on it"),
    ("Drag a part, in Design", "Move it, or with Alt or Ctrl copy it"),
    ("Drag a handle", "Reshape or pose the part"),
    ("Drag or click a body", "Pull or poke it, in Physics"),
    ("Click the ground", "Go there, in Play"),
    ("W, A, S, D", "Steer, in Play"),
    ("Ctrl+click a mesh", "Pick the bone to paint"),
    ("Drag a key", "Move it, or with Ctrl copy it"),
    ("Shift+Left, Shift+Right", "Move the timeline's key"),
    ("Arrow keys", "Move through the grid"),
    ("Left, Right", "Another creature, or frame"),
    ("Del, in Design or Pose", "Remove the part or key"),
)
