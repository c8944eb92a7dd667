"""Draws a concept sheet at print size: a model sheet of one creature, with its views, expressions and colourways."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageFilter

from beastwright.core.creature import Creature
from beastwright.core.genetics.colourways import colourways_for
from beastwright.core.genetics.genome import Genome
from beastwright.core.marks import Mark
from beastwright.core.vectors import Floats, smoothstep
from beastwright.rig.animation.poses import from_pose
from beastwright.rig.motion.actions.character import is_erect
from beastwright.viewer.images.close_ups import close_ups
from beastwright.viewer.images.human_figure import HUMAN_HEIGHT
from beastwright.viewer.images.options import PAPERS, ConceptOptions
from beastwright.viewer.images.picture_pose import drawn_points, named_pose
from beastwright.viewer.images.print_page import (
    FAINT_RULE,
    INK,
    PANEL,
    QUIET,
    RULE,
    PageArea,
    PrintPage,
    cutout,
    length_text,
)
from beastwright.viewer.images.swatches import Swatches, coat_swatches, sampled_swatches
from beastwright.viewer.images.turnaround import TURNAROUND_VIEWS, turnaround
from beastwright.viewer.render.headless_context import headless_renderer
from beastwright.viewer.scene.build_model import build_model
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.clip_playback import pose_model
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS
from beastwright.viewer.scene.model import RenderModel, RenderPose

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

_DPI = 300
# Lengths are in hundredths of the page's width.
_LEFT, _RIGHT, _TOP, _FOOT, _GUTTER = 3.5, 96.5, 9.5, 2.5, 2.2
_LOWER_BAND, _HERO_WIDTH, _ACTION_WIDTH, _NOTES_WIDTH, _SCALE_HEIGHT = 26.0, 38.0, 25.0, 19.0, 10.0
_HEADING, _CAPTION, _SMALL_PRINT, _SWATCH = 2.0, 1.5, 0.75, 5.0
_BORDER = 0.3
_STUDIES = 4
_ACTION_VIEW, _REAR_VIEW = Camera(yaw=-0.75, pitch=0.1), Camera(yaw=2.3)
_TINY = 0.35  # A creature of fewer metres stands beside a person's leg.
_MESH_POSES = ("stalking", "threatening", "mid-leap", "resting")  # A bound mesh has these in place of colourways.


def concept_png(creature: Creature, model: RenderModel, options: ConceptOptions) -> bytes:
    """The orthographic views show the rest pose, and the three-quarter view shows the chosen or current pose."""
    width, height = (round(side / 25.4 * _DPI) for side in PAPERS[options.paper])
    page = PrintPage((width, height), width / 100, options.transparent)
    with headless_renderer() as renderer:
        _ConceptSheet(page, renderer, creature, model, options).draw()
    return page.png(_DPI)


@dataclass(frozen=True)
class _ConceptSheet:
    page: PrintPage
    renderer: "Renderer"
    creature: Creature
    model: RenderModel
    options: ConceptOptions

    def draw(self) -> None:
        model, bound = self.model, bool(self.model.surface.submeshes)
        assert model.rig
        divide = self.page.height - _FOOT - _LOWER_BAND
        hero, views = _split(PageArea(_LEFT, _TOP, _RIGHT - _LEFT, divide - _TOP - 0.5), _HERO_WIDTH)
        action, others = _split(PageArea(_LEFT, divide, _RIGHT - _LEFT, _LOWER_BAND), _ACTION_WIDTH)
        studies, aside = _split(others, others.width - _GUTTER - _NOTES_WIDTH)
        rest = pose_model(model, model.rig.world_pose(model.rig.rest_values))
        points = drawn_points(model, rest)
        box = np.array([points.min(axis=0), points.max(axis=0)], float)
        wide, tall, long = np.ptp(box, axis=0) * model.metres

        self._posed_view(self._section(hero, "Three-quarter"), Camera(), self._chosen_pose())
        side = self._turnaround(self._section(views, "Turnaround"), rest, box)
        self._action(action)
        self._close_ups(studies.inset(bottom=_LOWER_BAND / 2))
        (self._poses if bound else self._colourways)(studies.inset(top=_LOWER_BAND / 2 + 0.5))
        if self.options.notes and (self.creature.mark.note.strip() or self.creature.mark.tags):
            self._notes(self._section(aside.inset(bottom=_SCALE_HEIGHT + 0.8), "Notes"), self.creature.mark)
            aside = aside.inset(top=_LOWER_BAND - _SCALE_HEIGHT)
        shown = 2.5 * max(long, tall) if max(long, tall) < _TINY else HUMAN_HEIGHT
        self.page.silhouettes(self._section(aside, "Scale").inset(bottom=_CAPTION), side, tall, shown)
        self._caption(aside, f"{length_text(tall)} tall, beside a person of {HUMAN_HEIGHT} m")
        facts = [f"{length_text(long)} long", f"{length_text(tall)} tall", f"{length_text(wide)} wide"]
        self._header(facts, sampled_swatches(side) if bound else coat_swatches(self.creature.genome))

    def _header(self, facts: list[str], swatches: Swatches) -> None:
        page, parents = self.page, self.creature.parents
        palette = PageArea(_RIGHT - _SWATCH * len(swatches), 3.0, _SWATCH * len(swatches), 3.2)
        room = palette.x - _GUTTER - _LEFT
        page.text(_LEFT, 2.6, self.creature.name, 3, INK, room=room)
        lineage = [f"from {' and '.join(parents)}"] if parents else []
        page.text(_LEFT, 6.8, "   ·   ".join(facts + lineage), 1, room=room)
        for area, (name, colour) in zip(palette.columns(len(swatches), 0.4), swatches, strict=True):
            page.swatch(area, colour, RULE)
            page.text(area.x, area.bottom + 0.3, "#{:02X}{:02X}{:02X}".format(*colour), 0.68, INK)
            page.text(area.x, area.bottom + 1.2, name.title(), 0.68, room=area.width)

    def _section(self, area: PageArea, heading: str) -> PageArea:
        """Draws a rule and a heading, and returns the room under them."""
        self.page.rule(area.x, area.right, area.y)
        self.page.text(area.x, area.y + 0.5, heading.upper(), 0.8, room=area.width)
        return area.inset(top=_HEADING)

    def _caption(self, area: PageArea, words: str) -> None:
        self.page.text(area.middle, area.bottom - _CAPTION + 0.35, words, _SMALL_PRINT, QUIET, "ma", area.width)

    def _cutout(self, area: PageArea, camera: Camera, posed: RenderPose, grounded: bool = False) -> Image.Image:
        return cutout(self.renderer, self.page.pixels(area), self.model, camera, posed, self.options.lighting, grounded)

    def _chosen_pose(self) -> RenderPose:
        model, current = self.model, self.creature.animation.pose
        assert model.rig
        if self.options.pose is not None:
            return named_pose(self.creature, model, self.options.pose)
        return model.rest if current is None else pose_model(model, model.rig.world_pose(from_pose(model.rig, current)))

    def _posed_view(self, area: PageArea, view: Camera, posed: RenderPose) -> None:
        """The shadow fades out before the edge, and the creature does not."""
        camera = view.framing(drawn_points(self.model, posed), area.width / area.height, fill=0.88, lift=0.035)
        picture = self._cutout(area, camera, posed, grounded=True)
        across, down = (np.linspace(-1, 1, n) for n in picture.size)
        alpha, fading = picture.getchannel("A"), smoothstep(1, 0.7, (across**4 + down[:, None] ** 4) ** 0.25)
        solid = np.asarray(alpha.point(lambda value: 255 * (value == 255)).filter(ImageFilter.MaxFilter(5)))
        picture.putalpha(Image.fromarray((np.asarray(alpha) * np.maximum(fading, solid / 255)).astype(np.uint8)))
        self.page.paste(picture, area.x, area.y)

    def _turnaround(self, area: PageArea, rest: RenderPose, box: Floats) -> Image.Image:
        """Returns the side view, from the creature's lowest point to its highest."""
        page, pictures = self.page, {}
        scale, rows, spare = turnaround(area, *np.ptp(box, axis=0).tolist())
        for row in rows:
            standing = [place for name, place in row.items() if name != "Top"]
            for y, colour in ((standing[0].y, FAINT_RULE), (standing[0].bottom, RULE)) if standing else ():
                page.rule(standing[0].x - 1, standing[-1].right + 1, y, colour)
            for name, place in row.items():
                roomy = PageArea(*np.add(place, np.array([-1, -1, 2, 2]) * _BORDER).tolist())
                view = replace(Camera(*TURNAROUND_VIEWS[name]), target=tuple(box.mean(axis=0)))
                camera = view.flattened(roomy.height / scale)
                pictures[name] = self._cutout(roomy, camera, rest)
                page.paste(pictures[name], roomy.x, roomy.y)
                page.text(place.middle, place.bottom + 0.5, name, _SMALL_PRINT, anchor="ma")
        if spare:
            self._posed_view(spare, _REAR_VIEW, self.model.rest)
            page.text(spare.middle, spare.bottom + 0.5, "Rear three-quarter", _SMALL_PRINT, anchor="ma")
        side, border = pictures["Side"], round(_BORDER * page.dots) - 1
        return side.crop((border, border, side.width - border, side.height - border))

    def _action(self, area: PageArea) -> None:
        """A cute creature leaps. One that stands erect roars, because its arms would hide its face if it reared."""
        assert self.model.clip_generator
        root = self.creature.genome.root
        fierce = "roaring" if is_erect(self.model.clip_generator.metrics) else "rearing"
        suited = ("mid-leap", fierce) if root["cuteness"] > root["menace"] else (fierce, "striking")
        name = next(name for name in suited if name != self.options.pose)
        area = self._section(area, "Action")
        self._posed_view(area.inset(bottom=_CAPTION), _ACTION_VIEW, named_pose(self.creature, self.model, name))
        self._caption(area, name.capitalize())

    def _close_ups(self, area: PageArea) -> None:
        usual = area.inset(_HEADING, _CAPTION).columns(_STUDIES, 0.5)[0]
        heading, shots = close_ups(self.model, self.creature.genome.root, usual.width / usual.height)
        for cell, shot in zip(self._section(area, heading).columns(_STUDIES, 0.5), shots, strict=False):
            tile = cell.inset(bottom=_CAPTION)
            if not self.page.transparent:
                self.page.swatch(tile, PANEL)
            self.page.paste(self._cutout(tile, shot.camera, shot.posed), tile.x, tile.y)
            self._caption(cell, shot.caption)

    def _colourways(self, area: PageArea) -> None:
        """A lighting that hides colours is not used for them."""
        root, lighting = self.creature.genome.root, self.options.lighting
        lighting = DEFAULT_LIGHTING if LIGHTINGS[lighting].clay else lighting
        cells = self._section(area, "Colourways").columns(_STUDIES, 0.5)
        for cell, colourway in zip(cells, colourways_for(root, _STUDIES), strict=True):
            genome, tile = Genome(colourway.on(root)), cell.inset(bottom=_CAPTION + 0.9)
            model = build_model(genome, self.options.geometry, refined=True)
            camera = Camera().framing(model.points, tile.width / tile.height, fill=0.95)
            picture = cutout(self.renderer, self.page.pixels(tile), model, camera, model.rest, lighting)
            self.page.paste(picture, tile.x, tile.y)
            swatches, strip = coat_swatches(genome), PageArea(cell.middle - 3.5, tile.bottom + 0.2, 7, 0.7)
            for chip, (_, colour) in zip(strip.columns(len(swatches), 0), swatches, strict=True):
                self.page.swatch(chip, colour)
            self._caption(cell, colourway.name)

    def _poses(self, area: PageArea) -> None:
        for cell, name in zip(self._section(area, "Poses").columns(_STUDIES, 0.5), _MESH_POSES, strict=True):
            self._posed_view(cell.inset(bottom=_CAPTION), Camera(), named_pose(self.creature, self.model, name))
            self._caption(cell, name.capitalize())

    def _notes(self, area: PageArea, mark: Mark) -> None:
        """Beside a note, the tags take a quarter of the room at most."""
        if mark.tags:
            room = area.inset(bottom=0.75 * area.height if mark.note.strip() else 0)
            area = area.inset(top=self.page.paragraphs(room, "  ·  ".join(mark.tags), _SMALL_PRINT, QUIET) + 0.5)
        if mark.note.strip():
            self.page.paragraphs(area, mark.note, 0.85)


def _split(area: PageArea, width: float) -> tuple[PageArea, PageArea]:
    rest = area.width - width - _GUTTER
    return area._replace(width=width), area._replace(x=area.right - rest, width=rest)
