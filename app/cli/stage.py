"""The command that opens, renders and exports a stage."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from beastwright.app.cli.flags import add_command, add_jobs_flag, at_least
from beastwright.app.cli.output import NO_DISPLAY_FOLDER, ending_of, progress, say, some_workers
from beastwright.app.system import display_check
from beastwright.core.errors import BeastwrightError
from beastwright.core.stage.stage_file import EXAMPLE, load_stage
from beastwright.rig.exporters.output_paths import Destination


def stage(options: Namespace) -> None:
    path, out = options.file or EXAMPLE, options.out
    loaded = load_stage(path)
    if out is None and (options.width or options.at):
        raise BeastwrightError("--width and --at are for a picture. Add --out FILE.png.")
    if out is None and display_check.has_display():
        from beastwright.app.window.launch import launch

        launch(None, [path])
        return
    from beastwright.app.tasks.stage_export import ENDINGS, STEPS, StageExporter

    if out is None:
        out = Destination(NO_DISPLAY_FOLDER, say).path(path.stem, "png")
        say("There is no display to open the window on. Rendering a picture instead.")
    ending_of(out, "a stage's picture, clip or scene", *ENDINGS)
    with some_workers(options.jobs, STEPS) as (workers, ahead):
        job = StageExporter(loaded, workers, ahead)
        for _ in progress(filter(None, job.write(out, options.width, options.at)), STEPS, "Staging", "steps"):
            pass
    for note in job.notes:
        say(note)
    print(out)


def add_commands(group: Any) -> None:
    does = "Open a stage in the window, or render or export it."
    parser = add_command(group, "stage", stage, does, "stage valley.stage --out valley.glb")
    add = parser.add_argument
    add("file", type=Path, nargs="?", metavar="FILE.stage", help="(default: the example)")
    add("--out", type=Path, metavar="FILE", help="an animated .glb, a .png, or a looping .webp or .gif")
    add("--width", type=at_least(1), metavar="PIXELS", help="(default 1920 for a picture, and 800 for a clip)")
    add("--at", type=float, default=0.0, metavar="SECONDS", help="the moment of a picture (default 0)")
    add_jobs_flag(parser)
