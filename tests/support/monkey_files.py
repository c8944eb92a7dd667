"""What the random actions start from: files to open and drop, and a pool that has something for every view."""

from dataclasses import replace

from beastwright.core import Pool, load_archetype, save_creature
from beastwright.core.marks import Mark
from beastwright.core.rating.campaign import Rating
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import rolled
from tests.support.pools import bound_to
from tests.support.raters import campaign_with_pictures
from tests.support.sculpts import png, write_obj


def write_files(folder):
    wolf = load_archetype("wolf")
    mesh = build_skinned_mesh(wolf.genome, draft=True).mesh
    write_obj(folder / "sculpt.obj", mesh.positions, mesh.faces)
    save_creature(wolf, folder / "Wolf.creature")
    (folder / "reference.png").write_bytes(png("teal", 64))


def furnish(path, seed):
    """The pool gets a bound mesh, a rated brief and a rolled grid. Another beside it shares some of its creatures."""
    write_files(path.parent)
    wolf, grid = load_archetype("wolf"), rolled(25, seed)
    with Pool(path, create=True) as pool, Pool(path.with_stem("Other"), create=True) as other:
        pool.add_generation([replace(wolf, bound=bound_to(wolf, path.with_name("coarse.obj"))[1])])
        pool.add_generation(grid, "rolled")
        other.add_generation([load_archetype("bird"), *(replace(each, mark=Mark(3, ("theirs",))) for each in grid[:3])])
        for each, text in ((pool, "A swamp grazer"), (other, "A cave hunter")):
            campaign = campaign_with_pictures(each, text)
            scores = enumerate(campaign.latest_round().candidates)
            campaign.record(Rating(candidate, "ticket", 1, score, "Simulated", 0.0) for score, candidate in scores)
