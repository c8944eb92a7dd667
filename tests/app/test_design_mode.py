import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QDialog

from beastwright.app.window.services.model_cache import ModelKey
from beastwright.app.window.widgets.gene_controls import colour_of
from beastwright.core import Creature, load_archetype
from beastwright.core.genetics.editing import cursors_of_type
from beastwright.core.genetics.part_presets import part_presets
from beastwright.core.genetics.schema import GENES
from beastwright.rig import read_creature
from beastwright.viewer.tools.design_handles import DragKind, PartRef
from tests.support.creatures import made_of
from tests.support.designer import LEFT, PLAIN, DesignDriver, point


def girth(model):
    on_torso = np.array([key.startswith("torso") for key in model.parts])[model.surface.parts]
    return model.surface.vertices[on_torso, 0].max()


@pytest.fixture
def designer(artist):
    return DesignDriver(
        artist, PLAIN, load_archetype("dragon"), Creature("<b>Stump", made_of({"tail.count": 0}).genome)
    )


def test_a_dragged_trait_shows_live_is_one_step_and_reaches_grid_export_children_and_restart(designer, tmp_path):
    artist, qtbot, slider = designer.artist, designer.qtbot, designer.trait("Stoutness").slider
    thumbnails, first, cell = (
        artist.window.context.thumbnails,
        designer.viewport.model,
        artist.grid.cells[0].model,
    )
    artist.until(lambda: thumbnails.get(ModelKey(designer.id, "skin"), 1.0))
    picture, start = (
        thumbnails.get(ModelKey(designer.id, "skin"), 1.0).toImage(),
        slider.point_of(slider.values[0]).toPoint(),
    )
    torso = designer.pixel("torso")
    qtbot.mousePress(slider, LEFT, pos=start)
    for step in (12, 24, 36):
        shown = designer.viewport.model
        qtbot.mouseMove(slider, start + QPoint(step, 0))
        artist.until(lambda: designer.viewport.model is not shown)  # noqa: B023
        assert not designer.viewport.model.bones and not designer.changed()
    assert np.abs(designer.pixel("torso") - torso).max() < 8
    qtbot.mouseRelease(slider, LEFT, pos=start + QPoint(36, 0))
    designer.refined(first)
    assert designer.genes["torso.girth"] > 0.24 and "torso.muscle" in designer.changed()
    edited = designer.genes
    artist.press("Ctrl+Z")
    assert not designer.changed() and slider.values == [pytest.approx(0.18)]
    artist.press("Ctrl+Y")
    artist.until(lambda: thumbnails.get(ModelKey(designer.id, "skin"), 1.0).toImage() != picture)

    artist.answering(lambda dialog: dialog.folder.setText(str(tmp_path / "rigs")), lambda: artist.press("Ctrl+E"))
    assert read_creature(tmp_path / "rigs" / "Plain.glb").genome.genes() == edited
    artist.press("P", "Esc")
    artist.until(lambda: girth(artist.grid.cells[0].model) > 1.1 * girth(cell))
    artist.quit()
    artist.start()
    artist.enter(artist.window.parents.mutation.fields[0], "0")
    artist.press("Space")
    assert artist.document.pool.creature(artist.document.members[3].id).genome.genes() == edited


@pytest.mark.usefixtures("full_size")
def test_sliders_dragged_to_their_ends_and_back_restore_the_creature(artist):
    odd = {"torso.girth": 0.1837, "leg.1.length": 1.3, "tail.length": 1.2345678, "tail.segment.5.width": 2}
    creature = made_of(odd | {"leg.1.place": 0.9, "leg.0.asymmetry": -0.37})
    artist.window.context.set_geometry("proxy")
    designer = DesignDriver(artist, creature, PLAIN)

    def laid_out(row_of):
        """A page is built again when its number of segments changes, so each drag looks its slider up."""
        artist.until(lambda: row_of().isVisible() and row_of().width() < designer.panel.width())
        QApplication.processEvents()  # The scroll bar comes and goes with the height of the page.
        return row_of().slider

    def drag(row_of, *stops):
        slider = laid_out(row_of)
        designer.qtbot.mousePress(slider, LEFT, pos=slider.point_of(slider.values[0]).toPoint())
        for stop in stops:
            designer.qtbot.mouseMove(slider, stop)
        designer.qtbot.mouseRelease(slider, LEFT, pos=stops[-1])

    def there_and_back(row_of, between=lambda: None):
        slider = laid_out(row_of)
        start, ends = slider.point_of(slider.values[0]).toPoint(), (QPoint(0, 9), QPoint(slider.width(), 9))
        drag(row_of, *ends, start)
        assert designer.genes == creature.genome.genes()
        for end in ends:
            drag(row_of, end)
            assert designer.genes != creature.genome.genes()
        between()
        drag(row_of, start)
        assert designer.genes == creature.genome.genes()

    there_and_back(lambda: designer.trait("Stoutness"), lambda: artist.press("Ctrl+Z", "Ctrl+Y"))
    there_and_back(lambda: designer.trait("Tallness"), lambda: artist.press("Right", "Left"))
    field = designer.trait("Stoutness").fields[0]
    for typed in ("99", field.text()):
        artist.enter(field, typed)
    designer.select("tail")
    there_and_back(lambda: designer.panel.page.controls["length"].row)
    there_and_back(lambda: designer.panel.page.controls["segment.count"].row)
    designer.select("leg.0")
    for _ in range(2):
        designer.panel.page.controls["asymmetry"].switch.click()
    assert designer.genes == creature.genome.genes() and not artist.window.commands["revert"].isEnabled()


def test_a_locked_part_is_not_rerolled(designer):
    artist = designer.artist
    artist.window.context.run_edit(
        artist.document.history.set, "Lock", None, locks={"tail": designer.id, "head.eye": designer.id}
    )
    designer.select("tail")
    artist.press("Shift+R")
    assert "Unlock Tail" in artist.complaint() and not designer.changed()
    artist.focus()
    designer.select("head")
    artist.press("Shift+R")
    assert designer.changed() and not any(key.startswith("head.eye.") for key in designer.changed())


@pytest.mark.usefixtures("full_size")
def test_a_click_selects_the_part_under_it_and_its_handles_follow_the_mouse(designer):
    designer.qtbot.mouseClick(designer.viewport, LEFT, pos=point(designer.pixel("tail", 0.85)))
    assert (designer.design.selected, designer.viewport.render_options.selected) == ("tail", "tail")
    tip = designer.pixel("tail", 1) - designer.handle(DragKind.LENGTH).way * 50
    designer.drag_handle(DragKind.LENGTH, designer.handle(DragKind.LENGTH).way * -50)
    assert designer.viewport.render_options.selected is None
    assert designer.changed() == {"tail.length"} and designer.genes["tail.length"] < 1.4
    assert np.linalg.norm(designer.pixel("tail", 1) - tip) < 30
    height = designer.pixel("tail", 0.85)[1]
    designer.drag_handle(DragKind.BEND, (0, -25))
    assert designer.genes["tail.curl"] > 0.9 and designer.pixel("tail", 0.85)[1] < height - 5
    designer.drag_handle(DragKind.THICKNESS, designer.handle(DragKind.THICKNESS).way * 2000)
    assert designer.genes["tail.width"] == designer.genes["tail.breadth"] == GENES["tail.width"].limits[1]

    designer.qtbot.mouseClick(designer.viewport, LEFT, pos=point(designer.pixel("leg.1")))
    designer.drag_handle(DragKind.SLIDE, (designer.pixel("torso", 0) - designer.pixel("torso", 1)) * 0.2)
    assert 0.4 < designer.genes["leg.1.place"] < 0.85
    designer.artist.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert designer.changed() == {"tail.length"}
    designer.qtbot.mouseClick(designer.viewport, LEFT, pos=QPoint(5, 5))
    assert (
        designer.design.selected,
        designer.viewport.handles,
        designer.viewport.render_options.selected,
    ) == ("", [], None)


def test_a_flick_that_ends_before_the_rail_has_come_still_counts(designer):
    designer.select("neck")
    handle = designer.handle(DragKind.LENGTH)
    designer.artist.drag(designer.viewport, point(handle.at), (handle.way * 40).round().astype(int).tolist())
    designer.artist.until(designer.changed)
    assert designer.changed() == {"neck.length"}
    assert designer.genes["neck.length"] > 1
    assert not designer.viewport.dragging


def test_a_double_click_closes_in_on_a_part_and_beside_it_backs_out(designer):
    viewport, window = designer.viewport, designer.artist.window
    whole = viewport.camera.distance
    designer.qtbot.mouseDClick(
        window.windowHandle(), LEFT, pos=viewport.mapTo(window, point(designer.pixel("head", 0.3)))
    )
    assert designer.design.selected.startswith("head") and viewport.camera.distance < 0.8 * whole
    designer.select("")
    designer.qtbot.mouseDClick(viewport, LEFT, pos=QPoint(5, 5))
    assert viewport.camera.distance == pytest.approx(whole, rel=0.05)


@pytest.mark.usefixtures("idle_work")
def test_a_gene_that_makes_no_difference_is_greyed_out_until_it_does(designer):
    designer.select("head.eye")
    pupil, lid = (designer.panel.page.controls[name] for name in ("pupil", "lid"))
    pupil.choices.activated.emit(pupil.gene.choices.index("compound"))
    designer.artist.until(lambda: not lid.isEnabled())
    assert pupil.isEnabled() and "no difference" in lid.row.toolTip()
    designer.artist.press("Ctrl+Z")
    designer.artist.until(lid.isEnabled)


def test_parts_are_added_rerolled_chosen_made_uneven_and_removed(designer):
    artist, panel = designer.artist, designer.panel
    designer.add("Bat wing")
    assert (designer.genes["wing.count"], designer.design.selected) == (1, "wing.0")
    artist.qtbot.keyClick(panel.page.controls["style"].choices, Qt.Key.Key_Down)
    assert designer.genes["wing.0.style"] == "feathered"
    uneven = panel.page.controls["asymmetry"]
    assert not uneven.switch.isChecked() and not uneven.row.isVisible()
    uneven.switch.click()
    artist.enter(uneven.row.fields[0], "-7")
    assert designer.genes["wing.0.asymmetry"] == -1
    uneven.switch.click()
    assert designer.genes["wing.0.asymmetry"] == 0
    artist.press("Shift+R")
    assert "wing.0.length" in designer.changed() and designer.genes["wing.0.length"] != 1
    assert all(key.startswith("wing.") for key in designer.changed())
    artist.press("Del", "Del")
    assert not designer.changed() and artist.central_view.mode.creature.id == designer.id

    designer.select("tail")
    artist.enter(panel.page.controls["segment.count"].row.fields[0], "9")
    panel.page.singly.click()
    panel.page.buttons["tail.segment.8"].click()
    artist.enter(panel.page.controls["width"].row.fields[0], "2")
    assert designer.genes["tail.segment.8.width"] == 2
    artist.press("Del", "Del")
    assert (designer.genes["tail.segment.count"], designer.design.selected) == (7, "tail.segment.6")
    artist.press("Ctrl+Z", "Ctrl+Z")
    panel.page.buttons["tail.segment.8"].click()
    artist.press("Ctrl+Z", "Ctrl+Z")
    assert designer.design.selected == "tail"

    designer.select("leg.1.foot")
    panel.page.controls["asymmetry"].switch.click()
    assert designer.changed() == {"leg.1.asymmetry"} and panel.page.controls["asymmetry"].switch.isChecked()


def test_a_colour_is_typed_in_hex_or_picked(designer):
    artist = designer.artist
    designer.select("coat.main")
    colour = designer.panel.page.colour
    for typed, shown in (("C8553D", "#c8553d"), ("#fff", "#ffffff"), ("teal?", "#ffffff"), (" #1b998b", "#1b998b")):
        artist.enter(colour.field, typed)
        assert colour.field.text() == colour_of(designer.design.cursor.part.values).name() == shown
    before = designer.genes
    for answer in (QDialog.DialogCode.Rejected, QDialog.DialogCode.Accepted):
        colour.pick.click()
        dialog = QApplication.activeModalWidget()
        dialog.setCurrentColor(QColor("#335c67"))
        artist.until(lambda: colour.field.text() == "#335c67")
        assert designer.genes == before
        dialog.done(answer)
        assert colour.field.text() == ("#335c67" if answer else "#1b998b")
    artist.focus()
    artist.press("Ctrl+Z")
    assert designer.genes == before


def test_the_camera_backs_away_from_a_growing_creature_and_returns_after_undo(designer):
    def torso_width():
        return np.ptp(
            designer.viewport.camera.pixels(
                PartRef("torso").landmark(designer.viewport.model.landmarks).points,
                designer.viewport.view_size,
            )[:, 0]
        )

    first = torso_width()
    designer.artist.enter(designer.trait("Neck length").fields[0], "99")
    designer.artist.enter(designer.trait("Tail length").fields[0], "99")
    designer.artist.until(lambda: torso_width() < 0.8 * first)
    designer.artist.press("Ctrl+Z", "Ctrl+Z")
    designer.artist.until(lambda: torso_width() == pytest.approx(first, rel=0.05))


def test_every_part_has_a_page_with_a_control_for_each_gene(artist):
    artist.window.context.set_geometry("proxy")
    designer = DesignDriver(artist, PLAIN)
    artist.window.setUpdatesEnabled(False)
    for preset in {preset.kind: preset for preset in part_presets()}.values():
        if not cursors_of_type(designer.design.stored, preset.kind.key):
            designer.select("")
            designer.add(preset.title)
    designer.panel.page.own_colour.click()
    offered = set(designer.panel.dials)
    for key in list(designer.panel.outliner.items):
        designer.select(key)
        offered |= {control.gene.key for control in designer.panel.page.controls.values()}
    assert offered >= {key for key in GENES if ".segment." not in key and not key.endswith(".count")}


def test_too_many_joints_are_refused_and_nothing_is_lost(artist):
    genes = {"arm.count": 3, **{f"arm.{arm}.finger.count": 12 for arm in range(3)}, "leg.1.place": 0.9}
    genes |= {f"arm.{arm}.finger.{finger}.segment.count": 12 for arm in range(3) for finger in range(12)}
    artist.window.context.set_geometry("proxy")
    designer = DesignDriver(artist, made_of(genes))
    before = designer.genes
    designer.add("Arm")
    assert "1,024 joints" in artist.complaint()
    assert (designer.genes, artist.document.history.undo_label) == (before, "Add Creatures")


def test_a_part_is_tried_on_and_taken_and_the_edit_reverted_or_kept_as_a_copy(designer):
    artist, dragon = designer.artist, load_archetype("dragon").genome.root

    def try_on(name):
        dialog = QApplication.activeModalWidget()
        dialog.pool.search.setText(name)
        dialog.pool.list.setCurrentIndex(dialog.pool.list.model().index(0, 0))
        return dialog

    designer.select("tail")
    artist.press("T")
    dialog = try_on("Stump")
    assert "no tail" in dialog.note.text() and not dialog.take.isEnabled()
    try_on("Dragon").reject()
    assert designer.design.root == PLAIN.genome.root
    artist.focus()
    artist.press("T")
    dialog = try_on("Dragon")
    assert designer.design.root.many("tail") == dragon.many("tail") and not designer.changed()
    dialog.take.click()
    edited = artist.document.pool.creature(designer.id).genome
    assert edited.root == PLAIN.genome.root.with_parts(tail=dragon.many("tail"))

    artist.focus()
    artist.answering(lambda box: box.button(box.StandardButton.No).click(), lambda: artist.press("Ctrl+R"))
    assert designer.changed()
    artist.answering(lambda box: box.button(box.StandardButton.Yes).click(), lambda: artist.press("Ctrl+R"))
    assert not designer.changed() and not artist.window.commands["copy"].isEnabled()
    artist.press("Ctrl+Z", "Ctrl+D")
    assert not designer.changed() and artist.central_view.mode.creature.name == "Plain 2"
    assert artist.document.pool.creature(designer.design.creature).genome == edited


def test_two_parents_morph_and_four_span_a_grid(artist, tmp_path):
    pool, viewport, bar = (
        artist.document.pool,
        artist.central_view.playback_page.viewport,
        artist.central_view.modes["blend"].bar,
    )
    artist.press("M")
    assert "Pick two" in artist.window.status_bar.hint.text()
    artist.click(1, 3)
    artist.press("M")
    artist.until(lambda: viewport.model and viewport.model.bones)
    shown, slider = viewport.model, bar.row.slider
    artist.drag(slider, slider.point_of(50).toPoint(), (-slider.width() // 4, 0))
    artist.until(lambda: viewport.model is not shown and viewport.model.bones)
    bar.keep.click()
    first, kept, second = (pool.creature(member.id) for member in artist.document.members)
    assert (first, second, kept.parents) == (pool.creature(2), pool.creature(4), (first.name, second.name))
    sizes = [creature.genome.root["size"] for creature in (first, kept, second)]
    assert sizes[1] == pytest.approx(sizes[0] ** 0.75 * sizes[2] ** 0.25, rel=0.04) and bar.isVisible()
    artist.answering(lambda dialog: dialog.folder.setText(str(tmp_path / "rigs")), lambda: artist.press("Ctrl+E"))
    assert [path.stem for path in (tmp_path / "rigs").iterdir()] == [kept.name]

    artist.press("Esc", "[")
    artist.click(0, 1, 2, 3)
    artist.press("M")
    assert [artist.document.members[cell].id for cell in (0, 4, 20, 24)] == [1, 2, 3, 4]
    artist.click(12)
    middle = artist.document.members[12].name
    artist.press("Space")
    assert pool.creature(artist.document.members[0].id).parents == (middle,)


def test_no_key_breeds_or_rolls_from_the_design_view_and_space_pauses_a_walk(designer):
    artist, generations = designer.artist, len(designer.artist.document.generations)
    artist.press("R", "Space", "Shift+W")
    assert designer.design.selected == "motion" and artist.central_view.mode.clip == "run_loop"
    artist.press("Space")
    assert artist.central_view.mode.paused and len(artist.document.generations) == generations


def test_a_copy_has_the_parents_stars_and_pick_of_its_original(artist):
    artist.click(1, 3)
    artist.press("Space", "Right", "D", "P", "Ctrl+5")
    pool, child = artist.document.pool, artist.central_view.mode.creature.id
    artist.enter(artist.central_view.modes["design"].panel.page.controls["size"].row.fields[0], "9")
    artist.press("Ctrl+D")
    copy = artist.central_view.mode.creature.id
    assert copy != child and pool.parentage.names(copy) == pool.parentage.names(child) != []
    assert pool.marks.of(copy).stars == 5 and artist.document.settings.picks == (copy,)
    artist.press("Ctrl+Z")
    assert artist.document.settings.picks == (child,)
