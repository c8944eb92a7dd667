"""A rating server that draws small, short films with no hide. Run as a module, it is the command line."""

import sys

from beastwright.app.cli import main
from beastwright.app.rating_server import generation_loop, process
from beastwright.app.tasks.worker_tasks import build_model_task

_draw_pictures, _run = generation_loop.draw_pictures, process._run
_drawn = {}


def draw_small_pictures(creature, clip):
    """Each worker draws its first creature, and gives those pictures for the rest."""
    if clip in _drawn:
        return _drawn[clip]
    from beastwright.viewer.images import animated_image

    generation_loop._FILM_WIDTH, animated_image._FAST_FRAMES = 160, 8
    generation_loop.build_model_task = lambda *given, **options: build_model_task(
        *given, **options | {"refined": False}
    )
    return _drawn.setdefault(clip, _draw_pictures(creature, clip))


def run_for_window(*arguments):
    generation_loop.draw_pictures = draw_small_pictures
    _run(*arguments)


if __name__ == "__main__":
    generation_loop.draw_pictures = draw_small_pictures
    sys.exit(main())
