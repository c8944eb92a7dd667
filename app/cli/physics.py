"""The command that bakes physics."""

import math
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from dataclasses import fields
from pathlib import Path
from typing import Any

from beastwright.app.cli.flags import CREATURE_HELP, add_command, add_replace_flag, add_source_flag
from beastwright.app.cli.inputs import checked_inputs, only_creature, optional_pool
from beastwright.app.cli.output import ending_of, progress, say_contents
from beastwright.core.creature import save_creature
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.extras import need_extra
from beastwright.rig.animation.clip_library import generated_names, keyed_clips
from beastwright.rig.export_options import CLIP_FORMATS, ExportOptions
from beastwright.rig.exporters.output_paths import check_named
from beastwright.rig.physics.options import BEHAVIOURS, CONTROLLERS, SCENERY, PhysicsOptions


def simulate(options: Namespace) -> None:
    need_extra("physics")
    from beastwright.rig.exporters.export import write_export
    from beastwright.rig.physics.bake_to_keys import frames_wanted, with_bake
    from beastwright.rig.physics.behaviour_loader import load_behaviour
    from beastwright.rig.physics.simulation import Simulation

    ending, choices = ending_of(options.out, "a bake", *CLIP_FORMATS, "creature"), _choices(options)
    with optional_pool(options.pool) as pool:
        creature = only_creature(checked_inputs([options.creature], pool), options.creature)
    if not options.replace:
        check_named(options.out, creature)
    with redirect_stdout(sys.stderr):  # a behaviour may print
        run = Simulation(creature, load_behaviour(options.behaviour), choices)
        for _ in progress(range(frames := frames_wanted(run)), frames, "Simulating", "frames"):
            run.advance()
    creature = with_bake(creature, run)
    if ending == "creature":
        save_creature(creature, options.out)
    else:
        keyed = keyed_clips(creature.animation, generated_names(creature.genome))
        clips = [name for name, clip in keyed.items() if clip is creature.animation.clips[run.name]]
        flags: dict[str, Any] = {"format": ending, "root_motion": options.root_motion, "source": options.source}
        done = write_export(creature, options.out, ExportOptions(geometry="mesh", clips=clips, **flags), named=True)
        say_contents(done)
    print(options.out)


def _choices(options: Namespace) -> PhysicsOptions:
    given = {each.name: value for each in fields(PhysicsOptions) if (value := getattr(options, each.name)) is not None}
    given["toward"] = math.radians(math.remainder(options.toward, 360)) if math.isfinite(options.toward) else math.nan
    given["obstacles"] = [word if word in SCENERY or "," not in word else _numbers(word) for word in options.obstacles]
    pairs = (item.partition("=") for item in ",".join(options.blends).split(",") if item.strip())
    given["blends"] = {part.strip(): _numbers(fraction or "1")[0] for part, _, fraction in pairs}
    return PhysicsOptions(**given)


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in text.split(",")]
    except ValueError:
        raise BeastwrightError(
            f"{quoted(text)} should be numbers, as in --blend tail=0.5 or --obstacle 0,0,1,2,1,1."
        ) from None


def add_commands(group: Any) -> None:
    example, usual = "simulate Gorax.creature --behaviour ragdoll --out fall.glb", PhysicsOptions()
    parser = add_command(group, "simulate", simulate, "Bake physics to a clip.", example)
    add_source_flag(parser)
    add_replace_flag(parser)
    add = parser.add_argument
    add("creature", metavar="CREATURE", help=CREATURE_HELP)
    add("--behaviour", "--behavior", required=True, metavar="NAME", help=f"{', '.join(BEHAVIOURS)}, or your FILE.py")
    add("--out", type=Path, required=True, metavar="FILE.glb", help="it may also end in .gltf, .usd or .creature")
    add("--seconds", type=float, metavar="S", help=f"up to 60 (default {usual.seconds:g})")
    add("--strength", type=float, metavar="FACTOR", help="of its motors (default 1)")
    add("--damping", type=float, metavar="FACTOR", help="of its joints (default 1)")
    add("--controller", choices=CONTROLLERS, help=f"that works the motors (default {usual.controller})")
    spring = "help it to stand, with at most this fraction of its weight (0.1 if none is given)"
    add("--root-spring", type=float, nargs="?", const=0.1, metavar="SHARE", help=spring)
    add(
        "--push",
        type=float,
        metavar="FACTOR",
        help=f"of a shove, where 1 would tip a statue of it (default {usual.push})",
    )
    add("--toward", type=float, default=-90, metavar="DEGREES", help="0 is forward, and 90 its left (default -90)")
    add("--clip", metavar="NAME", help="to follow, or for a ragdoll to fall out of (default: walk, or none)")
    add("--blend", dest="blends", action="append", default=[], metavar="PART=SHARE,...", help="0 is clip, 1 physics")
    add("--loop", action="store_true", help="bake one seamless cycle of the clip, as NAME_loop")
    add("--root-motion", action="store_true", help="travel as the clip does, and do not play on the spot")
    add("--drop", type=float, metavar="METRES", help="start this high up")
    obstacle = f"{', '.join(SCENERY)}, or a box as X,Y,Z,WIDTH,HEIGHT,DEPTH"
    add("--obstacle", dest="obstacles", action="append", default=[], metavar="WHAT", help=obstacle)
    add("--pool", type=Path, metavar="POOL", help="where to look the name up")
