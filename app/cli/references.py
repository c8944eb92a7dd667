"""The flags `--reference` and `--rank` of `generate` and `breed`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from beastwright.app.cli.output import progress, say, some_workers
from beastwright.app.tasks.reference_ranking import Ranking, Scored, best
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.references import model_files
from beastwright.core.references.pictures import palette_of, read_reference, reference_picture


def add_reference_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--reference", type=Path, action="append", default=[], metavar="PICTURE", help="take its colours; repeatable"
    )
    parser.add_argument(
        "--rank",
        action="store_true",
        help="keep those that the image model finds most like the brief and the pictures; "
        f"the first use downloads {model_files.MEGABYTES} MB",
    )


def take_references(options: Namespace) -> None:
    """Read the pictures into `options.references`, and add their palette to the brief."""
    options.references = list(map(read_reference, options.reference))
    if options.rank and not (options.references or any(word[0] != "#" for word in options.brief.split())):
        raise BeastwrightError("--rank has nothing to rank by. Add words with --brief, or a picture with --reference.")
    if options.references:
        palette = " ".join(palette_of(list(map(reference_picture, options.references))))
        options.brief = f"{options.brief}, {palette}".lstrip(", ")
    if options.rank and not model_files.model_folder():
        say(f"Downloading {model_files.MODEL} from Hugging Face ({model_files.MEGABYTES} MB).")
        model_files.download_model()


def ranked(
    options: Namespace, score: Callable[[Ranking], Iterator[Scored | None]], total: int, count: int
) -> list[Creature]:
    """Return the best `count` of the `total` candidates that `score` yields."""
    folder = model_files.model_folder()
    assert folder
    with some_workers(None, total) as (workers, ahead):
        steps = score(Ranking(folder, options.brief, options.references, workers, ahead))
        return best(list(progress(filter(None, steps), total, "Ranking")), count)
