"""The genes of the hide: how realistic a creature is, what covers it, and how lean it is."""

from beastwright.core.anatomy.appearance import Covering
from beastwright.core.anatomy.parts.leg import style_of
from beastwright.core.anatomy.parts.wing import WING
from beastwright.core.genes.builders import amount, choice, factor, optional
from beastwright.core.genes.gene import Gene
from beastwright.core.genes.part import Part
from beastwright.core.records import replace

_COVERINGS = ("auto", *(covering.value for covering in Covering))
_WET = 0.6  # A glossier animal with no tail has wet skin.
_MOSTLY_REALISTIC = 0.6


def _realistic(gene: Gene, novelty: float = 1.0) -> Gene:
    return replace(gene, optional=True, needs="realism", novelty=novelty)


def _region(key: str, where: str) -> Gene:
    help = f"What covers {where}. With auto, it suits the body's covering."
    return _realistic(choice(key, f"{key.title()} covering", help, _COVERINGS), 0.1)


HIDE_GENES = (
    optional("realism", "Realism", "From a clean, stylised surface (0) to muscles, wrinkles and a covering.", 0.0),
    _realistic(
        choice("covering", "Covering", "What covers the body. With auto, it suits the anatomy.", _COVERINGS), 0.2
    ),
    _region("face", "the head"),
    _region("legs", "the lower legs and forearms"),
    _region("back", "the back"),
    _realistic(factor("grain", "Grain", "The size of scales, plates, warts and locks of fur.", (0.7, 1.6))),
    _realistic(amount("pile", "Pile", "The length of fur and feathers.", 0.45)),
    _realistic(amount("definition", "Definition", "How clearly muscles and tendons show.", 0.6, (0.3, 1))),
    _realistic(amount("fat", "Fat", "From starved (0), with ribs showing, to obese.", 0.4, (0.15, 0.65))),
    _realistic(amount("sag", "Sag", "From taut skin (0) to deep folds at the joints and the throat.", 0.35)),
    _realistic(amount("scars", "Scars", "From none (under 0.3) to many.", 0.0, (0, 0.7))),
    _realistic(amount("glow", "Glow", "From none (under 0.3) to bright marks in the eye colour.", 0.0, (0, 0.6))),
)


def covering_gene(covering: Covering) -> int:
    return _COVERINGS.index(covering.value)


def chosen_covering(coat: Part, gene: str) -> Covering | None:
    return Covering(_COVERINGS[int(coat[gene])]) if coat[gene] else None


def body_covering(root: Part) -> Covering:
    if chosen := chosen_covering(root.one("coat"), "covering"):
        return chosen
    if any(style_of(leg) == "arachnid" for torso in (root, *root.many("body")) for leg in torso.many("leg")):
        return Covering.CHITIN
    if any(head.many("ear") for head in root.many("head")):
        return Covering.FUR
    if any(WING.type.chosen(wing) == "feathered" for wing in root.many("wing")):
        return Covering.FEATHERS
    return Covering.WET if root.one("coat")["gloss"] > _WET and not root.many("tail") else Covering.SCALES


def has_long_fur(root: Part) -> bool:
    """Return whether cards of fur take the place of a shaggy coat's tufts."""
    return root.one("coat")["realism"] >= _MOSTLY_REALISTIC and body_covering(root) is Covering.FUR
