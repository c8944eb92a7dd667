"""The genes of the hide: how realistic a creature is, what covers it, and how lean it is."""

from dataclasses import replace

from beastwright.core.anatomy.body import Covering, Hide
from beastwright.core.anatomy.parts.leg import style_of
from beastwright.core.anatomy.parts.wing import WING
from beastwright.core.genes.builders import amount, choice, factor, optional
from beastwright.core.genes.gene import Gene
from beastwright.core.genes.part import Part

_COVERINGS = ("auto", *(covering.value for covering in Covering))
_REGIONS = ("face", "legs", "back")
_AMOUNTS = ("grain", "pile", "shag", "definition", "fat", "sag", "scars", "glow")
_WET = 0.6  # A glossier animal with no tail has wet skin.
# From normal to obese, each third of the torso grows by these factors across and in depth, and so do necks and limbs.
_FATTENING = {"lower": (1.22, 1.16), "middle": (1.6, 1.5), "upper": (1.2, 1.1)}
_MOSTLY_REALISTIC = 0.6
_EYE_SIZE = 0.86
_FAT_LIMBS = {"neck": 1.3, "leg": 1.18, "arm": 1.25}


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
_USUAL_FAT = next(gene.default for gene in HIDE_GENES if gene.key == "fat")


def hide_of(root: Part) -> Hide | None:
    coat = root.one("coat")
    if not coat["realism"]:
        return None
    body = _chosen(coat, "covering") or _suited(root)
    usual = {"legs": Covering.SCALES} if body is Covering.FEATHERS else {}
    face, legs, back = (_chosen(coat, region) or usual.get(region, body) for region in _REGIONS)
    amounts = {name: coat[name] for name in _AMOUNTS}
    if {body, face, legs, back}.isdisjoint((Covering.FUR, Covering.FEATHERS)):
        amounts["pile"] = 0
    if body is Covering.CHITIN:
        amounts["definition"] = 0
    return Hide(coat["realism"], body, face, legs, back, **amounts)


def _chosen(coat: Part, gene: str) -> Covering | None:
    return Covering(_COVERINGS[int(coat[gene])]) if coat[gene] else None


def _suited(root: Part) -> Covering:
    if any(style_of(leg) == "arachnid" for torso in (root, *root.many("body")) for leg in torso.many("leg")):
        return Covering.CHITIN
    if any(head.many("ear") for head in root.many("head")):
        return Covering.FUR
    if any(WING.type.chosen(wing) == "feathered" for wing in root.many("wing")):
        return Covering.FEATHERS
    return Covering.WET if root.one("coat")["gloss"] > _WET and not root.many("tail") else Covering.SCALES


def has_long_fur(root: Part) -> bool:
    """Return whether cards of fur take the place of a shaggy coat's tufts."""
    return bool((hide := hide_of(root)) and hide.body is Covering.FUR and hide.realism >= _MOSTLY_REALISTIC)


def proportioned(root: Part) -> Part:
    """Give a realistic creature its fat, and smaller eyes. All that its parts carry then finds its own place."""
    coat, torso = root.one("coat"), root.one("torso")
    if not (realism := coat["realism"]):
        return root
    excess = realism * (coat["fat"] - _USUAL_FAT) / (1 - _USUAL_FAT)

    def eyed(head: Part) -> Part:
        eyes = (
            eye.with_values(size=eye["size"] * (_EYE_SIZE / eye["size"] ** 0.2) ** realism) for eye in head.many("eye")
        )
        return head.with_parts(eye=tuple(eyes))

    def grown(part: Part, across: float, deep: float) -> Part:
        return part.with_values(width=part["width"] * across**excess, breadth=part["breadth"] * deep**excess)

    thirds = {name: (grown(torso.one(name), *factors),) for name, factors in _FATTENING.items()}
    limbs = {name: tuple(grown(part, by, by) for part in root.many(name)) for name, by in _FAT_LIMBS.items()}
    return root.with_parts(torso=(torso.with_parts(**thirds),), head=tuple(map(eyed, root.many("head"))), **limbs)
