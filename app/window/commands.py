"""Every command as one record. Menus, buttons, tooltips and the list of shortcuts are all built from these."""

import sys
from typing import TYPE_CHECKING

from beastwright.app.state.design_session import DesignSession
from beastwright.app.state.pose_session import PoseSession
from beastwright.app.window.actions import Command, show_help
from beastwright.core.marks import MOST_STARS
from beastwright.core.stage.stage_file import EXAMPLE
from beastwright.rig.motion.clip_generator import IDLE, RUN, WALK

if TYPE_CHECKING:
    from beastwright.app.window.central_view import Mode
    from beastwright.app.window.main_window import MainWindow


def _look(key: str, title: str, shortcut: str, tip: str, starts_group: bool = False) -> Command["MainWindow"]:
    return Command(
        key,
        "&View",
        title,
        (shortcut,),
        tip,
        lambda w: w.toggle_look(key),
        lambda w: w.central_view.close_up,
        lambda w: bool(getattr(w.central_view.viewport.look, key)),
        starts_group=starts_group,
    )


def _mode(mode: "Mode", menu: str, title: str, shortcut: str, tip: str) -> Command["MainWindow"]:
    return Command(
        mode,
        menu,
        title,
        (shortcut,),
        tip,
        lambda w: w.toggle_mode(mode),
        lambda w: w.subjects(),
        lambda w: w.working_on_subject(mode),
        mode.title(),
        icon=mode,
    )


def _stars(count: int) -> Command["MainWindow"]:
    title = f"{count} Star{'s' * (count > 1)}" if count else "No Stars"
    return Command(
        f"stars{count}",
        "&Edit",
        title,
        (f"Ctrl+{count}",),
        "Rate the selected creatures",
        lambda w: w.rate(count),
        lambda w: w.subjects(),
        starts_group=not count,
    )


def _edited(window: "MainWindow") -> object:
    design = window.central_view.design_controller.design
    return design and design.original


def _pose_session(window: "MainWindow") -> PoseSession | None:
    return window.central_view.pose_controller.pose_session


def _breeding(window: "MainWindow") -> bool:
    return window.central_view.mode == "view"


def _simulating(window: "MainWindow") -> bool:
    return window.central_view.mode == "physics"


def _clip(window: "MainWindow") -> object:
    return (pose_session := _pose_session(window)) and pose_session.clip


def _playable(window: "MainWindow") -> object:
    return _clip(window) or (
        window.central_view.design_controller.design and window.central_view.can_move and window.central_view.clip
    )


def _on_key(window: "MainWindow") -> object:
    return (
        (pose_session := _pose_session(window))
        and pose_session.clip
        and pose_session.frame in pose_session.clip.keys
        and len(pose_session.clip.keys) > 1
    )


def _limb(window: "MainWindow") -> object:
    return (
        pose_session := _pose_session(window)
    ) and window.central_view.pose_controller.chain in pose_session.rig.limbs


def _handle(window: "MainWindow") -> object:
    return _pose_session(window) and window.central_view.pose_room.view.selected


def _moves(clip: str, title: str, shortcuts: tuple[str, ...]) -> Command["MainWindow"]:
    return Command(
        title.lower(),
        "&Motion",
        title,
        shortcuts,
        f"Have them {title.lower()}, or bring them to rest again",
        lambda w: w.central_view.toggle_clip(clip),
        lambda w: w.central_view.can_move or w.central_view.design_controller.design,
        lambda w: w.central_view.clip == clip,
    )


# fmt: off
COMMANDS: tuple[Command["MainWindow"], ...] = (
    Command("new", "&File", "New Pool…", ("Ctrl+N",), "Start a new pool", lambda w: w.files.new_pool()),
    Command("open", "&File", "Open Pool…", ("Ctrl+O",), "Open another pool", lambda w: w.files.choose_pool()),
    Command("merge", "&File", "Merge Pool…", (), "Add all of another pool to this one", lambda w: w.files.merge_pool()),
    Command("backup", "&File", "Back Up Pool…", (), "Write a copy of this pool", lambda w: w.files.back_up()),
    Command("import", "&File", "Add Creatures…", ("Ctrl+I",), "Add creature files or exported GLBs to the pool",
            lambda w: w.files.choose_creatures(), starts_group=True),
    Command("fit", "&File", "Fit a Creature to a Mesh…", ("Ctrl+Shift+I",),
            "Find the genes that match an animal from anywhere", lambda w: w.files.fit_mesh()),
    Command("export", "&File", "Export…", ("Ctrl+E",), "Write skinned, rigged creatures for other programs",
            lambda w: w.export(), lambda w: w.document.generations, icon="export"),
    Command("quit", "&File", "Quit", ("Ctrl+Q",), "Everything is already saved", lambda w: w.close(),
            starts_group=True),

    Command("undo", "&Edit", "Undo", ("Ctrl+Z",), "Take back the last action",
            lambda w: w.context.undo(), lambda w: w.document.undo_label),
    Command("redo", "&Edit", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), "Do again what was undone",
            lambda w: w.context.redo(), lambda w: w.document.redo_label),
    Command("rename", "&Edit", "Rename…", ("F2",), "Rename the selected creature", lambda w: w.rename(),
            lambda w: len(w.subjects()) == 1, starts_group=True),
    Command("delete", "&Edit", "Delete", ("Del", "Backspace"), "Move the selected creatures to the trash",
            lambda w: w.delete(), lambda w: w.subjects()),
    Command("restore", "&Edit", "Restore", (), "Bring the selected creatures back from the trash",
            lambda w: w.restore(), lambda w: w.trashed()),
    Command("purge", "&Edit", "Empty Trash…", (), "Erase the creatures in the trash for good",
            lambda w: w.empty_trash(), lambda w: w.document.has_trash, short_title="Empty trash"),
    *map(_stars, range(MOST_STARS + 1)),
    Command("find", "&Edit", "Search Pool", ("Ctrl+F",), "Find creatures by name", lambda w: w.search(),
            starts_group=True),
    Command("like", "&Edit", "More Like This", ("L",), "Sort the pool by likeness to the selected creature",
            lambda w: w.show_like(), lambda w: w.subjects(), short_title="Similar"),

    Command("roll", "&Breed", "Roll", ("R",), "Roll a new generation within the ranges", lambda w: w.context.roll(),
            _breeding, icon="roll"),
    Command("breed", "&Breed", "Breed", ("Space", "B"), "Breed a new generation from the parents",
            lambda w: w.context.breed(), _breeding, icon="breed"),
    Command("pick", "&Breed", "Use as Parent", ("P",), "Pick or unpick the selected creatures as parents",
            lambda w: w.toggle_parents(), lambda w: w.subjects(), lambda w: w.subjects_are_parents(), "Parent",
            starts_group=True),
    Command("favourite", "&Breed", "Favourite Parent", ("Shift+P",), "Have it count three times, and stay in the grid",
            lambda w: w.context.attempt(w.document.toggle_favourite, w.subjects()[0].id),
            lambda w: len(w.subjects()) == 1, lambda w: any(w.document.is_favourite(e.id) for e in w.subjects()[:1])),
    Command("locks", "&Breed", "Locks and Taste", ("S",), "Keep some parts exactly, and see what has been learned",
            lambda w: w.show_locks(), short_title="Locked"),
    Command("clear", "&Breed", "Clear Parents", ("C",), "Unpick every parent",
            lambda w: w.context.attempt(w.document.set_picks, ()), lambda w: w.document.picks, short_title="Clear"),
    Command("back", "&Breed", "Previous Generation", ("Alt+Left", "["), "Show the generation before",
            lambda w: w.context.attempt(w.document.walk, -1), lambda w: w.document.position > 1, icon="left",
            starts_group=True),
    Command("forward", "&Breed", "Next Generation", ("Alt+Right", "]"), "Show the generation after",
            lambda w: w.context.attempt(w.document.walk, 1),
            lambda w: w.document.position < len(w.document.generations), icon="right"),
    Command("tree", "&Breed", "Family Tree", ("Y",), "See who came from whom, and branch from any ancestor",
            lambda w: w.tool_windows.show_tree(next((entry.id for entry in w.subjects()), None)), starts_group=True),
    Command("insight", "&Breed", "Insight", ("Shift+Y",), "Chart the pool's traits",
            lambda w: w.tool_windows.show_insight()),
    Command("crowd", "&Breed", "Crowd Rating", ("Shift+C",), "Have a team breed toward a brief, from their browsers",
            lambda w: w.tool_windows.show_crowd()),

    _mode("design", "&Design", "Design Creature", "D", "Shape the selected creature with sliders and handles"),
    Command("blend", "&Design", "Blend Parents", ("M",),
            "Morph between two parents with a slider, or fill a grid between four", lambda w: w.blend(),
            short_title="Blend", icon="blend"),
    Command("outer_part", "&Design", "Select Outer Part", ("U",), "Select the part that carries this one",
            lambda w: w.central_view.design_controller.select_outer(), lambda w: w.central_view.design_controller.part, icon="up",
            starts_group=True),
    Command("reroll_part", "&Design", "Re-roll Part", ("Shift+R",), "Roll a new one of the selected part",
            lambda w: w.central_view.design_controller.do(DesignSession.reroll), lambda w: w.central_view.design_controller.part, short_title="Re-roll"),
    Command("take_part", "&Design", "Take Part From…", ("T",), "Take the selected part from another creature",
            lambda w: w.take_part(), lambda w: w.central_view.design_controller.part, short_title="Take from…"),
    Command("remove_part", "&Design", "Remove Part", ("Backspace",), "Remove the selected part",
            lambda w: w.central_view.design_controller.do(DesignSession.remove),
            lambda w: w.central_view.design_controller.part and w.central_view.design_controller.part.removable, short_title="Remove"),
    Command("revert", "&Design", "Revert to Original", ("Ctrl+R",), "Take back every edit that this creature has had",
            lambda w: w.revert(), _edited, short_title="Revert", starts_group=True),
    Command("copy", "&Design", "Keep as Copy", ("Ctrl+D",),
            "Make the edits a new creature, and give this one its original shape back",
            lambda w: w.central_view.design_controller.keep_as_copy(), _edited, short_title="Keep as copy"),

    _moves(IDLE, "Idle", ("7",)),
    _moves(WALK, "Walk", ("W", "8")),
    _moves(RUN, "Run", ("Shift+W", "9")),
    Command("pause", "&Motion", "Pause", ("0",), "Pause or go on", lambda w: w.central_view.toggle_pause(),
            lambda w: _simulating(w) or (w.central_view.can_move and w.central_view.clip), lambda w: w.central_view.held_still,
            icon="pause"),
    Command("edit_clip", "&Motion", "Edit on the Timeline", ("E",), "Bake this clip to keys in the Pose view",
            lambda w: w.central_view.edit_clip(), lambda w: w.central_view.playback_controller.creature and w.central_view.playback_controller.name,
            short_title="Edit keys", starts_group=True),
    _mode("physics", "&Motion", "Physics View", "J", "Let the selected creature fall, balance or swing its tail"),
    Command("restart", "&Motion", "Restart Physics", ("Space",), "Run it again from the start",
            lambda w: w.central_view.physics_controller.restart(), _simulating, short_title="Restart"),
    Command("bake", "&Motion", "Bake Physics", ("K",), "Keep this run as a clip", lambda w: w.central_view.physics_controller.bake(),
            lambda w: w.central_view.physics_controller.can_bake, short_title="Bake"),

    _mode("pose", "&Pose", "Pose Creature", "A", "Pose and animate the selected creature"),
    Command("mirror", "&Pose", "Mirror Edits", ("X",), "Do to the other side whatever is done to one",
            lambda w: w.central_view.pose_controller.toggle_mirror(), _pose_session, lambda w: w.central_view.pose_controller.mirror, "Mirror",
            starts_group=True),
    Command("flip", "&Pose", "Flip Pose", ("Shift+X",), "Swap left and right", lambda w: w.central_view.pose_controller.flip(),
            _pose_session, short_title="Flip"),
    Command("snap", "&Pose", "Switch IK and FK", ("I",), "Switch the selected limb without moving it",
            lambda w: w.central_view.pose_controller.snap(w.central_view.pose_controller.chain or ""), _limb),
    Command("reset", "&Pose", "Reset Handle", ("Backspace",), "Put the selected handle back",
            lambda w: w.central_view.pose_controller.reset_selected(), _handle),
    Command("reset_all", "&Pose", "Reset All", ("Shift+Backspace",), "Put every control back",
            lambda w: w.central_view.pose_controller.reset_all(), _pose_session, short_title="Reset all"),
    Command("copy_pose", "&Pose", "Copy Pose", ("Ctrl+C",), "Copy the pose, for another frame or creature",
            lambda w: w.central_view.pose_controller.copy(), _pose_session, short_title="Copy", starts_group=True),
    Command("paste_pose", "&Pose", "Paste Pose", ("Ctrl+V",), "Take on the pose that was copied",
            lambda w: w.central_view.pose_controller.paste(), _pose_session, short_title="Paste"),
    Command("paste_limb", "&Pose", "Paste on Selected Limb", ("Ctrl+Shift+V",), "Take on only that part of the pose",
            lambda w: w.central_view.pose_controller.paste(only_selected=True), _handle),
    Command("save_pose", "&Pose", "Save Pose…", ("Ctrl+S",), "Keep this pose under a name", lambda w: w.save_pose(),
            _pose_session, short_title="Save pose…"),
    Command("take_poses", "&Pose", "Take Poses and Clips From…", (), "Use another creature's poses and clips",
            lambda w: w.take_poses(), _pose_session),
    Command("key", "&Pose", "Add Key", ("K",), "Key this pose at the playhead, starting a clip if none is open",
            lambda w: w.central_view.pose_controller.do(PoseSession.key), _pose_session, short_title="Key", icon="key", starts_group=True),
    Command("delete_key", "&Pose", "Delete Key", ("Shift+K",), "Delete the key at the playhead",
            lambda w: w.central_view.pose_controller.do(PoseSession.delete_key), _on_key, icon="close"),
    Command("play", "&Pose", "Play or Pause", ("Space",), "Play or pause the clip",
            lambda w: w.central_view.toggle_pause(), _playable, icon="play"),
    Command("previous_key", "&Pose", "Previous Key", (",",), "Go to the key before",
            lambda w: w.central_view.pose_controller.look(PoseSession.step_to_key, -1), _clip, icon="previous_key"),
    Command("next_key", "&Pose", "Next Key", (".",), "Go to the key after",
            lambda w: w.central_view.pose_controller.look(PoseSession.step_to_key, 1), _clip, icon="next_key"),

    _mode("bind", "Me&sh", "Bind View", "G", "Put your own mesh on the selected creature's rig"),
    Command("bind_file", "Me&sh", "Bind a Mesh…", ("Ctrl+B",), "Choose a mesh for the selected creature",
            lambda w: w.files.bind_mesh(w.subjects()[0].id), lambda w: w.subjects(), short_title="Choose a mesh…"),
    Command("unbind", "Me&sh", "Remove Mesh", (), "Take the mesh off this creature",
            lambda w: w.central_view.bind_controller.remove(),
            lambda w: w.central_view.bind_controller.creature in w.document.meshed and not w.central_view.bind_controller.busy,
            short_title="Remove"),

    Command("stage", "S&tage", "Open the Stage", ("Shift+S",), "Show the selected creature in a herd and a place",
            lambda w: w.show_stage(), short_title="Stage", icon="stage"),
    Command("example_stage", "S&tage", "Open the Example Stage", (), "A herd, a giant and a town",
            lambda w: w.show_stage(EXAMPLE)),

    Command("view", "&View", "View Creature", ("V",), "Open the selected creature in the large viewport",
            lambda w: w.central_view.view(w.subjects()[0].id), lambda w: w.subjects(), short_title="View"),
    Command("grid", "&View", "Back to Grid", ("Esc",), "Return to the grid",
            lambda w: w.central_view.back_out(), short_title="Grid", icon="left"),
    Command("frame", "&View", "Frame", ("F",), "Show the whole creature, or turn the grid back",
            lambda w: w.central_view.frame()),
    Command("previous_page", "&View", "Previous Page", ("PgUp",), "Show the 25 before",
            lambda w: w.central_view.turn_page(-1), lambda w: w.central_view.page > 0, icon="left"),
    Command("next_page", "&View", "Next Page", ("PgDown",), "Show the next 25", lambda w: w.central_view.turn_page(1),
            lambda w: w.central_view.page + 1 < w.central_view.pages, icon="right"),
    Command("skin", "&View", "Skin", ("1",), "One continuous surface", lambda w: w.context.set_geometry("skin"),
            checked=lambda w: w.central_view.geometry_shown == "skin", starts_group=True),
    Command("proxy", "&View", "Proxy", ("2",), "A primitive for each segment",
            lambda w: w.context.set_geometry("proxy"), checked=lambda w: w.context.geometry == "proxy"),
    Command("mesh", "&View", "Bound Mesh", ("H",), "Your own meshes, on the creatures that have them",
            lambda w: w.context.set_geometry("mesh"), lambda w: w.document.meshed and not w.central_view.reshaping,
            lambda w: w.central_view.geometry_shown == "mesh", "Mesh"),
    _look("wireframe", "Wireframe", "3", "Show the triangles", starts_group=True),
    _look("skeleton", "Skeleton", "4", "Show the bones through the skin"),
    _look("floor", "Floor", "5", "Show the floor's lines"),
    _look("shadow", "Shadow", "6", "Cast shadows"),

    Command("shortcuts", "&Help", "Keys and Mouse", ("F1",), "List every shortcut",
            lambda w: show_help(COMMANDS, w, MOUSE)),
    Command("desktop", "&Help", "Add to Applications Menu", (), "Start Beastwright from the desktop, on Linux",
            lambda w: w.files.add_to_menu(), lambda w: sys.platform == "linux"),
)
# fmt: on

MOUSE: tuple[tuple[str, str], ...] = (
    ("Click", "Pick or unpick a parent"),
    ("Shift+click", "Make it a favourite parent"),
    ("Double-click, Enter", "Open a creature in the large viewport"),
    ("Drag", "Turn the creatures"),
    ("Shift-drag, right-drag", "Pan the viewport"),
    ("Wheel", "Zoom the viewport"),
    ("Click a part", "Select it, to design or pose"),
    ("Double-click a part", "Close in on it"),
    ("Drag a handle", "Reshape or pose the part"),
    ("Drag or click a body", "Pull or poke it, in Physics"),
    ("Ctrl+click a mesh", "Pick the bone to paint"),
    ("Drag a key", "Move it, or with Ctrl copy it"),
    ("Arrow keys", "Move through the grid"),
    ("Left, Right", "Another creature, or frame"),
    ("Del, in Design or Pose", "Remove the part or key"),
)
