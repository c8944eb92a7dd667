"""The `picture` command, which draws one creature at any size, with transparency or with passes for painting over."""

import math
import re
from argparse import ArgumentTypeError, Namespace
from contextlib import closing
from pathlib import Path
from typing import Any

from beastwright.app.cli.flags import CREATURE_HELP, add_command, add_geometry_and_pool_flags
from beastwright.app.cli.inputs import Inputs, optional_pool
from beastwright.app.cli.output import ending_of, progress
from beastwright.app.tasks.view_export import STEPS, save_view
from beastwright.app.tasks.worker_tasks import build_model_task
from beastwright.rig.motion.clip_catalogue import STOCK_POSES
from beastwright.viewer.images.captured_view import SIDES, VIEW_FORMATS, CapturedCreature, CapturedView, SaveViewOptions
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS

_FILL, _LIFT = 0.82, 0.02


def picture(options: Namespace) -> None:
    from beastwright.viewer.images.picture_pose import check_pose, named_pose

    kind: Any = ending_of(options.out, "a picture", *VIEW_FORMATS)
    choices = SaveViewOptions(size=options.size, format=kind, transparent=options.transparent, shadow=options.shadow)
    with optional_pool(options.pool) as pool:
        [creature] = Inputs([options.creature], pool)
    if options.pose is not None:
        check_pose(creature, options.pose)
    model = build_model_task(creature.genome, options.geometry, False, bound=creature.bound)
    posed = model.rest if options.pose is None else named_pose(creature, model, options.pose)
    camera = options.turn.framing(posed.outline, choices.size[0] / choices.size[1], _FILL, lift=_LIFT)
    shown = CapturedCreature(creature.name, model, posed)
    view = CapturedView((shown,), camera, RenderOptions(lighting=options.light), choices.size)
    with closing(save_view(options.out, view, choices, isolated=False)) as steps:
        for _ in progress(filter(None, steps), STEPS, "Drawing", "steps"):
            pass
    print(options.out)


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})\s*", text.lower())):
        raise ArgumentTypeError("use a width and a height in pixels, such as 3840x2160")
    return int(match[1]), int(match[2])


def _turn(text: str) -> Camera:
    try:
        yaw, pitch = map(float, text.split(","))
    except ValueError:
        yaw = pitch = math.nan
    if not (abs(yaw) <= 360 and abs(pitch) <= 90):
        raise ArgumentTypeError("use a yaw from -360 to 360 and a pitch from -90 to 90, such as 90,0")
    return Camera(math.radians(yaw), math.radians(pitch))


def add_commands(group: Any) -> None:
    does = "Draw one creature at any size, or its passes for painting over."
    parser = add_command(group, "picture", picture, does, "picture Gorax.creature --size 3840x2160 --out gorax.psd")
    usual, (width, height) = Camera(), SaveViewOptions().size
    parser.add_argument("creature", metavar="CREATURE", help=CREATURE_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.png|FILE.psd", help="a PSD has the passes")
    sizes = f"in pixels, from {SIDES[0]} to {SIDES[1]} a side (default {width}x{height})"
    parser.add_argument("--size", type=_size, default=(width, height), metavar="WxH", help=sizes)
    parser.add_argument("--transparent", action="store_true", help="leave out the background")
    parser.add_argument("--no-shadow", dest="shadow", action="store_false", help="leave out the floor's shadow")
    parser.add_argument("--pose", metavar="NAME", help=f"{', '.join(STOCK_POSES)}, or a pose that you have saved")
    parser.add_argument("--light", choices=LIGHTINGS, default=DEFAULT_LIGHTING, help="(default %(default)s)")
    angles = ",".join(f"{math.degrees(angle):.0f}" for angle in (usual.yaw, usual.pitch))
    turns = f"in degrees: 0,0 is its front and 90,0 its left (default {angles})"
    parser.add_argument("--turn", type=_turn, default=usual, metavar="YAW,PITCH", help=turns)
    add_geometry_and_pool_flags(parser)
