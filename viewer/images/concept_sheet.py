"""Draws a concept sheet at print size: four views of one creature, its size beside a person, and its palette."""

import io
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy.interpolate import make_interp_spline

from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.build import build_body
from beastwright.core.colour import linear_rgb, to_srgb
from beastwright.core.creature import Creature
from beastwright.core.skin.markings import NO_SOCKS_OR_MASK
from beastwright.core.vectors import Floats, length, smoothstep
from beastwright.rig.animation.poses import from_pose
from beastwright.viewer.images.options import PAPERS, ConceptOptions
from beastwright.viewer.images.picture_pose import named_pose
from beastwright.viewer.images.text_rendering import render_text
from beastwright.viewer.render.headless_context import headless_renderer
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.clip_playback import pose_model
from beastwright.viewer.scene.model import RenderModel, RenderPose

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

_DPI = 300
_PAPER, _INK, _QUIET, _RULE = (238, 236, 231), (34, 36, 42), (112, 116, 126), (186, 186, 188)
_VIEWS = {"Side": (np.pi / 2, 0.0), "Front": (0.0, 0.0), "Top": (np.pi / 2, np.pi / 2)}
_PERSON = 1.8  # metres
_MOST_SWATCHES = 8
_SAME_COLOUR = 0.03  # A part's own colour gets no swatch if it is within this distance of another, in OKLab.
# The left half of a person's outline, from the crown round to the fork, in thousandths of their height.
_OUTLINE = np.array([
    (0, 1000), (30, 988), (43, 950), (38, 905), (27, 878), (29, 852), (68, 832), (112, 812), (130, 760), (139, 650),
    (150, 560), (153, 480), (157, 435), (142, 402), (127, 432), (124, 485), (109, 590), (96, 700), (88, 700), (81, 620),
    (94, 530), (97, 440), (84, 300), (87, 215), (68, 70), (72, 35), (88, 8), (62, 0), (32, 6), (33, 65), (27, 205),
    (28, 290), (13, 420), (0, 468),
]) / 1000  # fmt: skip


class _ConceptPage:
    """Coordinates are in hundredths of the page's width."""

    def __init__(self, options: ConceptOptions) -> None:
        width, height = (round(side / 25.4 * _DPI) for side in PAPERS[options.paper])
        self.image = Image.new("RGBA", (width, height), (*_PAPER, 0 if options.transparent else 255))
        self.dots, self.height = width / 100, 100 * height / width
        self.lighting = options.lighting
        self._pen = ImageDraw.Draw(self.image)

    def text(
        self, x: float, y: float, words: str, size: float = 0.85, colour: Any = _QUIET, anchor: str = "la"
    ) -> None:
        line = render_text(words, round(size * self.dots), colour, 92 * self.dots)
        self.image.alpha_composite(line.picture, line.corner(x * self.dots, y * self.dots, anchor))

    def rule(self, *ends: float) -> None:
        self._pen.line([end * self.dots for end in ends], _RULE, max(round(0.06 * self.dots), 1))

    def swatch(self, x: float, y: float, width: float, height: float, colour: tuple[int, ...]) -> None:
        box = [edge * self.dots for edge in (x, y, x + width, y + height)]
        self._pen.rounded_rectangle(box, 0.4 * self.dots, colour, _RULE, 2)

    def paste(self, picture: Image.Image, x: float, y: float) -> None:
        self.image.alpha_composite(picture, (round(x * self.dots), round(y * self.dots)))


def concept_png(creature: Creature, model: RenderModel, options: ConceptOptions) -> bytes:
    """The orthographic views show the rest pose, and the three-quarter view shows the chosen or current pose."""
    assert model.rig
    page, pose = _ConceptPage(options), creature.animation.pose
    rest = pose_model(model, model.rig.world_pose(model.rig.rest_values))
    points = model.surface.skinned(rest.skin_matrices)
    box = np.array([points.min(axis=0), points.max(axis=0)], float)
    wide, tall, long = np.ptp(box, axis=0) * model.metres
    facts = [f"{_length(long)} long", f"{_length(tall)} tall", f"{_length(wide)} wide"]
    page.text(4, 3, creature.name, 3, _INK)
    if creature.parents:
        facts.append(f"from {' and '.join(creature.parents)}")
    page.text(4, 7, "   ·   ".join(facts), 1)
    footer = page.height - 20
    for y in (9.5, footer):
        page.rule(4, y, 96, y)
    with headless_renderer() as renderer:
        posed = model.rest if pose is None else pose_model(model, model.rig.world_pose(from_pose(model.rig, pose)))
        if options.pose is not None:
            posed = named_pose(creature, model, options.pose)
        _three_quarter_view(page, renderer, model, posed, footer)
        side = _orthographic_views(page, renderer, model, rest, box, footer)
    _to_scale(page, side, long, tall, footer)
    _palette(page, _sampled(side) if model.surface.submeshes else _coat(creature), footer)
    png = io.BytesIO()
    image = page.image if options.transparent else page.image.convert("RGB")
    image.save(png, "PNG", dpi=(_DPI, _DPI), compress_level=4)
    return png.getvalue()


def _length(metres: float) -> str:
    return f"{metres:.2f} m" if metres >= 1 else f"{100 * metres:.3g} cm"


def _cutout(
    page: _ConceptPage, renderer: "Renderer", size: Floats, model: RenderModel, camera: Camera, posed: RenderPose
) -> Image.Image:
    from beastwright.viewer.render.renderer import RenderOptions  # Import OpenGL after making the context.

    width, height = np.maximum((size * page.dots).round(), 1).astype(int).tolist()
    render_options = RenderOptions(context=True, backdrop=False, grounded=not camera.flat, lighting=page.lighting)
    pixels = renderer.picture(width, height, model, camera, render_options, posed)
    return Image.frombytes("RGBa", (width, height), pixels.tobytes()).convert("RGBA")


def _three_quarter_view(
    page: _ConceptPage, renderer: "Renderer", model: RenderModel, posed: RenderPose, footer: float
) -> None:
    width, height = 47, footer - 12
    camera = Camera().framing(posed.outline, width / height, fill=0.84, lift=0.03)
    picture = _cutout(page, renderer, np.array([width, height]), model, camera, posed)
    across, down = (np.linspace(-1, 1, n) for n in picture.size)
    alpha, fading = np.asarray(picture)[..., 3], smoothstep(1, 0.7, (across**4 + down[:, None] ** 4) ** 0.25)
    solid = np.asarray(
        Image.fromarray(alpha).point(lambda value: 255 * (value == 255)).filter(ImageFilter.MaxFilter(5))
    )
    picture.putalpha(Image.fromarray((alpha * np.maximum(fading, solid / 255)).astype(np.uint8)))
    page.paste(picture, 2, 10.5)  # The shadow fades out before the edge, and the creature does not.
    page.text(4, 10.3, "THREE-QUARTER")


def _orthographic_views(
    page: _ConceptPage, renderer: "Renderer", model: RenderModel, posed: RenderPose, box: Floats, footer: float
) -> Image.Image:
    """Draws the side, front and top views aligned at one scale, and returns the side view."""
    (wide, tall, long), gap, left, top = np.ptp(box, axis=0), 3.5, 51, 13
    area = 96 - left - gap, footer - 2 - top - gap
    stacked = min(area[0] / (long + wide), area[1] / (tall + wide))
    scale = max(stacked, min((area[0] - gap) / (2 * long + wide), (area[1] + gap) / max(tall, wide)))
    space = gap / scale
    # The top view goes beside a tall creature, and under any other.
    plan = (0, tall + space) if scale == stacked else (long + wide + 2 * space, 0)
    places = np.array([(0, 0, long, tall), (long + space, 0, wide, tall), (*plan, long, wide)]) * scale
    left, top = (np.array([left, top]) + (np.add(area, gap) - (places[:, :2] + places[:, 2:]).max(axis=0)) / 2).tolist()
    page.rule(left - 1, top + scale * tall, left + scale * (long + wide) + gap + 1, top + scale * tall)
    pictures = []
    for (name, (yaw, pitch)), (x, y, width, height) in zip(_VIEWS.items(), places, strict=True):
        camera = replace(Camera(yaw, pitch), target=tuple(box.mean(axis=0))).flattened((height + 0.2) / scale)
        pictures.append(_cutout(page, renderer, np.array([width + 0.2, height + 0.2]), model, camera, posed))
        page.paste(pictures[-1], left + x - 0.1, top + y - 0.1)
        page.text(left + x, top + y - 0.7, name.upper(), anchor="ls")
    return pictures[0]


def _to_scale(page: _ConceptPage, side: Image.Image, long: float, tall: float, footer: float) -> None:
    """Beside something very small, only the person's legs fit."""
    shown, floor = max(tall, min(_PERSON, 5 * max(long, tall))), page.height - 4.5
    scale = min(12 / shown, 38 / (long + 0.45 * _PERSON))
    page.text(4, footer + 0.8, "SILHOUETTE AND SCALE")
    page.rule(4, floor, 48, floor)
    outline = np.vstack([_OUTLINE, _OUTLINE[-2::-1] * (-1, 1)])
    steps = np.arange(len(outline))
    curve = make_interp_spline(steps, outline, 2)(np.linspace(0, steps[-1], 600))
    person = Image.new("L", (round(0.34 * _PERSON * scale * page.dots * 2) + 1, round(12.5 * page.dots * 2)))
    pixels = curve * (1, -1) * (_PERSON * scale * page.dots * 2) + (person.width / 2, person.height)
    ImageDraw.Draw(person).polygon(pixels.ravel().tolist(), 255)
    page.paste(_tinted_mask(person.reduce(2), _QUIET), 5, floor - 12.5)
    size = np.maximum(np.array([long, tall]) * scale * page.dots, 1).round().astype(int).tolist()
    left = 7 + 0.36 * _PERSON * scale
    page.paste(_tinted_mask(side.getchannel("A").resize(size), _INK), left, floor - tall * scale)
    caption = f"{_PERSON} m tall" if shown >= _PERSON else "A person"
    page.text(5 + 0.17 * _PERSON * scale, floor + 0.5, caption, anchor="ma")
    page.text(max(left + long * scale / 2, left + 4), floor + 0.5, f"{_length(tall)} tall", anchor="ma")


def _tinted_mask(mask: Image.Image, colour: tuple[int, int, int]) -> Image.Image:
    picture = Image.new("RGBA", mask.size, colour)
    picture.putalpha(mask)
    return picture


def _coat(creature: Creature) -> list[tuple[str, tuple[int, ...]]]:
    body = build_body(creature.genome)
    coat = body.coat
    marked = coat.pattern != "plain" or max(coat.socks, coat.mask) >= NO_SOCKS_OR_MASK
    webbed = bool(body.having(ChainType.WING)) or any(chain.membranes for chain in body.chains)
    visible = {"main": True, "belly": True, "accent": True, "marking": marked, "membrane": webbed, "eye": True}
    colours = {name: getattr(coat, name) for name in visible if visible[name]}
    for own in body.own_colours.values():
        noun = next(word for word in reversed(own.part.split(".")) if not word.isdigit())
        if len(colours) < _MOST_SWATCHES and min(length(own.colour - each) for each in colours.values()) > _SAME_COLOUR:
            colours.setdefault(noun, own.colour)
    return [(name, tuple((255 * to_srgb(linear_rgb(each))).round().astype(int))) for name, each in colours.items()]


def _sampled(picture: Image.Image) -> list[tuple[str, tuple[int, ...]]]:
    """Returns the commonest colours in a render of an artist's own mesh."""
    pixels = np.asarray(picture).reshape(-1, 4)
    solid = pixels[pixels[:, 3] == pixels[:, 3].max()][None, ::7, :3]
    counted = Image.fromarray(solid).quantize(5, Image.Quantize.MAXCOVERAGE, kmeans=3).convert("RGB").getcolors() or []
    return [("", tuple(np.array(colour).tolist())) for _, colour in sorted(counted, reverse=True)]


def _palette(page: _ConceptPage, colours: list[tuple[str, tuple[int, ...]]], footer: float) -> None:
    page.text(52, footer + 0.8, "PALETTE")
    step = 45 / len(colours)
    for index, (name, colour) in enumerate(colours):
        x = 52 + index * step
        page.swatch(x, footer + 3.5, step - 1, 10, colour)
        page.text(x, footer + 14.2, "#{:02X}{:02X}{:02X}".format(*colour), colour=_INK)
        page.text(x, footer + 15.5, name.title())
