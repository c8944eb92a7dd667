"""The command that bakes physics."""

import math
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from dataclasses import fields
from typing import Any

from beastwright.app.cli.inputs import checked_inputs, optional_pool
from beastwright.app.cli.output import ending_of, progress, say
from beastwright.core.creature import save_creature
from beastwright.core.errors import BeastwrightError, FileError, quoted
from beastwright.core.extras import need_extra
from beastwright.rig.formats.options import ExportOptions
from beastwright.rig.physics.options import SCENERY, PhysicsOptions
from beastwright.rig.takes import keyed_clips


def simulate(options: Namespace) -> None:
    need_extra("physics")
    from beastwright.rig.formats.export import write_export
    from beastwright.rig.physics.baking import frames_wanted, with_bake
    from beastwright.rig.physics.loading import load_behaviour
    from beastwright.rig.physics.run import Run

    ending, choices = ending_of(options.out, "a bake", "glb", "gltf", "usd", "creature"), _choices(options)
    with optional_pool(options.pool) as pool:
        creatures = checked_inputs([options.creature], pool)
        if len(creatures) > 1:
            raise FileError(f"{options.creature} stands for {len(creatures)} creatures. Name one.")
        [creature] = creatures
    with redirect_stdout(sys.stderr):  # a behaviour may print
        run = Run(creature, load_behaviour(options.behaviour), choices)
        for _ in progress(range(frames := frames_wanted(run)), frames, "Simulating", "frames"):
            run.advance()
    creature = with_bake(creature, run)
    if ending == "creature":
        save_creature(creature, options.out)
    else:
        clips = [
            name for name, clip in keyed_clips(creature.animation).items() if clip is creature.animation.clips[run.name]
        ]
        flags: dict[str, Any] = {"format": ending, "root_motion": options.root_motion}
        done = write_export(creature, options.out, ExportOptions(geometry="mesh", clips=clips, **flags))
        say(f"{done.path.name}: {done.contents}")
    print(options.out)


def _choices(options: Namespace) -> PhysicsOptions:
    given = {each.name: value for each in fields(PhysicsOptions) if (value := getattr(options, each.name)) is not None}
    given["toward"] = math.radians(math.remainder(options.toward, 360)) if math.isfinite(options.toward) else math.nan
    given["obstacles"] = [word if word in SCENERY or "," not in word else _numbers(word) for word in options.obstacles]
    pairs = (item.partition("=") for item in ",".join(options.blends).split(",") if item.strip())
    given["blends"] = {part.strip(): _numbers(share or "1")[0] for part, _, share in pairs}
    return PhysicsOptions(**given)


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in text.split(",")]
    except ValueError:
        raise BeastwrightError(
            f"{quoted(text)} should be numbers, as in --blend tail=0.5 or --obstacle 0,0,1,2,1,1."
        ) from None
