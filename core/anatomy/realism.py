"""What realism gives a creature: its `Hide`, its fat and natural proportions."""

from beastwright.core.anatomy.appearance import Covering, Hide
from beastwright.core.anatomy.parts.dial_genes import NEUTRAL
from beastwright.core.anatomy.parts.head.eyes import EYE
from beastwright.core.anatomy.parts.head.mouth import is_beaked
from beastwright.core.anatomy.parts.hide import HIDE_GENES, body_covering, chosen_covering
from beastwright.core.anatomy.parts.tail_tip import TIP
from beastwright.core.genes.part import Part

_REGIONS = ("face", "legs", "back")
_AMOUNTS = ("grain", "pile", "shag", "definition", "fat", "sag", "scars", "glow")
# From normal to obese, each third of the torso grows by these factors across and in depth, and so do necks and limbs.
_FATTENING = {"lower": (1.22, 1.16), "middle": (1.6, 1.5), "upper": (1.2, 1.1)}
_EYE_SIZE, _COMPOUND_EYE = 0.86, 2.5
_CALM_LID, _LESS_HOOK = 0.62, 0.42
_BEAK = 1.45, 1.6  # A beak's width and breadth are drawn toward these.
_SLENDER_TIPS = {"tuft": {"width": 0.55, "length": 1.45}, "spade": {"width": 0.62, "length": 1.25}}
_FAT_LIMBS = {"neck": 1.3, "leg": 1.18, "arm": 1.25}
_USUAL_FAT = next(gene.default for gene in HIDE_GENES if gene.key == "fat")


def hide_of(root: Part) -> Hide | None:
    coat = root.one("coat")
    if not coat["realism"]:
        return None
    body = body_covering(root)
    usual = {"legs": Covering.SCALES} if body is Covering.FEATHERS else {}
    if body is Covering.FUR and any(map(is_beaked, root.many("head"))):
        usual["face"] = Covering.FEATHERS
    face, legs, back = (chosen_covering(coat, region) or usual.get(region, body) for region in _REGIONS)
    amounts = {name: coat[name] for name in _AMOUNTS}
    if {body, face, legs, back}.isdisjoint((Covering.FUR, Covering.FEATHERS)):
        amounts["pile"] = 0
    if body is Covering.CHITIN:
        amounts["definition"] = 0
    return Hide(coat["realism"], body, face, legs, back, **amounts)


def proportioned(root: Part) -> Part:
    """Give a realistic creature its fat and its natural proportions. All that its parts carry then finds its place."""
    coat, torso = root.one("coat"), root.one("torso")
    if not (realism := coat["realism"]):
        return root
    excess = realism * (coat["fat"] - _USUAL_FAT) / (1 - _USUAL_FAT)

    # The dials that shape a face keep their lids, brows and eyes.
    plain = 1 - max(root["cuteness"] - NEUTRAL, NEUTRAL - root["age"], abs(root["menace"] - NEUTRAL)) / NEUTRAL

    def scaled(part: Part, power: float = realism, **factors: float) -> Part:
        return part.with_values(**{gene: part[gene] * factor**power for gene, factor in factors.items()})

    def raised(part: Part, gene: str, toward: float) -> Part:
        return part.with_values(**{gene: part[gene] + 0.4 * realism * plain * max(toward - part[gene], 0)})

    def natural_eye(eye: Part) -> Part:
        """An insect's one pair is large and set deep. Other eyes are smaller."""
        if EYE.type.chosen(eye, "pupil") == "compound" and eye["pairs"] == 1 and not eye["stalk"]:
            return scaled(eye, size=(_COMPOUND_EYE / eye["size"]) ** 0.7, bulge=0.1)
        return scaled(raised(eye, "lid", _CALM_LID), realism * plain, size=_EYE_SIZE / eye["size"] ** 0.2)

    def natural_head(head: Part) -> Part:
        """Its brows are heavier, and a beak is as deep as the face that it grows from."""
        eyes = tuple(map(natural_eye, head.many("eye")))
        if is_beaked(head):
            beak = head.one("muzzle")
            beak = scaled(
                beak,
                realism * plain,
                width=(_BEAK[0] / beak["width"]) ** 0.6,
                breadth=(_BEAK[1] / beak["breadth"]) ** 0.6,
            )
            beak = beak.with_values(beak=beak["beak"] - realism * _LESS_HOOK * (beak["beak"] - 0.5))
            head = scaled(head, realism * plain, width=0.88, breadth=0.9, cheeks=0.3).with_parts(muzzle=(beak,))
        return raised(head, "brow", 1.0).with_parts(eye=eyes)

    def natural_tail(tail: Part) -> Part:
        tips = (scaled(tip, **_SLENDER_TIPS.get(TIP.type.chosen(tip), {})) for tip in tail.many("tip"))
        return tail.with_parts(tip=tuple(tips))

    thirds = {name: (scaled(torso.one(name), excess, width=x, breadth=y),) for name, (x, y) in _FATTENING.items()}
    limbs = {
        name: tuple(scaled(part, excess, width=by, breadth=by) for part in root.many(name))
        for name, by in _FAT_LIMBS.items()
    }
    heads, tails = tuple(map(natural_head, root.many("head"))), tuple(map(natural_tail, root.many("tail")))
    return root.with_parts(torso=(torso.with_parts(**thirds),), head=heads, tail=tails, **limbs)
