"""Reference pictures give a palette, and an image-text model ranks candidates once the artist has agreed."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QMessageBox

from beastwright.app.cli import breed_flags, main, output
from beastwright.app.tasks import reference_ranking
from beastwright.app.tasks.reference_ranking import Ranking, best
from beastwright.core import Creature, Genome, load_creature, save_creature
from beastwright.core.errors import FileError
from beastwright.core.references import model_files
from beastwright.core.references.pictures import palette_of, read_reference, reference_picture
from tests.support.tiny_siglip import write_model

TEAL, ORANGE = (20, 130, 140), (230, 120, 30)
HUES = {"Green": 2.5, "Blue": 4.6, "Red": 0.5}


def subject(backdrop=(255, 255, 255, 255)):
    picture = Image.new("RGBA", (400, 300), backdrop)
    picture.paste((*TEAL, 255), (100, 80, 300, 180))
    picture.paste((*ORANGE, 255), (100, 180, 300, 220))
    return picture


def channels(colours):
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours])


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("a.png", subject((0, 0, 0, 0))),
        ("a.JPG", subject().convert("RGB")),
        ("print.jpg", subject().convert("CMYK")),
        ("a.gif", subject((0, 0, 0, 255)).convert("RGB")),
        ("a.tif", subject()),
    ],
)
def test_a_palette_is_the_subjects_and_not_the_backdrops(name, picture):
    picture.save(name)
    palette = palette_of([reference_picture(read_reference(Path(name)))])
    assert np.abs(channels(palette[:2]) - [TEAL, ORANGE]).max() < 16


def test_a_sixteen_bit_picture_keeps_its_grey():
    Image.fromarray(np.full((8, 8), 0x6000, np.uint16)).save("deep.png")
    assert np.abs(channels(palette_of([reference_picture(read_reference(Path("deep.png")))])) - 0x60).max() < 3


def test_a_file_that_is_no_picture_is_refused_by_name():
    subject().save("whole.png")
    Path("cut.png").write_bytes(Path("whole.png").read_bytes()[:200])
    with pytest.raises(FileError, match=r"cut\.png is damaged"):
        read_reference(Path("cut.png"))


def test_a_dropped_picture_colours_the_next_roll_and_is_removed_with_its_colours(artist):
    board, document = artist.window.references, artist.document
    artist.window.context.run_edit(document.history.set, "Edit Brief", brief="six legs")
    subject().save("board.png")
    artist.window.files.drop([Path("board.png")])
    artist.settle()
    assert artist.central_view.brief_bar.text.startswith("six legs, #") and len(board.thumbnails) == 1
    artist.press("R")
    hues = [document.pool.creature(member.id).genome.genes()["coat.main.hue"] for member in document.members]
    assert hues == pytest.approx([3.6] * 4, abs=0.3)
    menu = board.thumbnails[0].menu()
    menu.aboutToShow.emit()
    menu.actions()[-1].trigger()
    artist.settle()
    assert (document.settings.brief, document.settings.references, board.thumbnails) == ("six legs", (), [])
    artist.press("Ctrl+Z")
    assert len(board.thumbnails) == 1 and "#" in document.settings.brief


def test_the_model_ranks_by_free_words_and_is_not_downloaded_unasked(artist, monkeypatch):
    board, document, asked = artist.window.references, artist.document, []
    with monkeypatch.context() as absent:
        absent.setattr(model_files, "model_folder", lambda: None)
        absent.setattr(model_files, "download_model", lambda: pytest.fail("The artist said no."))
        absent.setattr(QMessageBox, "question", lambda *words: asked.append(words[2]) or QMessageBox.StandardButton.No)
        board.ranking.trigger()
        artist.settle()
    assert "815 MB" in asked[0] and not board.ranking.isChecked()

    monkeypatch.setenv(model_files.FOLDER_VARIABLE, str(write_model(Path("model").resolve())))
    for name in ("EXTRA_CANDIDATES", "VARIATIONS"):
        monkeypatch.setattr(reference_ranking, name, 4)
    board.ranking.trigger()
    artist.settle()
    artist.enter(artist.central_view.brief_bar.field, "rufescent")
    artist.settle()
    assert board.ranking.isChecked() and len(document.members) == 4 and not document.parents
    genes = [document.pool.creature(member.id).genome.genes() for member in document.members]
    assert min(each["coat.main.chroma"] * np.cos(each["coat.main.hue"] - 0.5) for each in genes) > 0


def test_words_and_pictures_each_put_their_own_match_first():
    folder, plain = write_model(Path("model")), {"leg.count": 0, "coat.main.chroma": 0.15, "coat.countershade": 0}
    candidates = [Creature(name, Genome.from_genes(plain | {"coat.main.hue": hue})) for name, hue in HUES.items()]
    Image.new("RGB", (30, 20), (20, 200, 20)).save("green.png")

    def first(words, *references):
        return best(list(Ranking(folder, words, references, None, 1).scored(candidates)), 1)[0].name

    assert [first("rufescent"), first("Cyanescent"), first("", read_reference(Path("green.png")))] == list(HUES)[::-1]


def test_the_commands_take_a_pictures_colours_and_rank(monkeypatch, capsys):
    subject().save("board.png")
    assert main(["generate", "--count", "1", "--seed", "1", "--reference", "board.png", "--out", "teal"]) == 0
    [teal] = Path("teal").iterdir()
    assert load_creature(teal).genome.genes()["coat.main.hue"] == pytest.approx(3.6, abs=0.3)
    assert main(["breed", str(teal), "--rank"]) == 1 and "nothing to rank by" in capsys.readouterr().err

    monkeypatch.setenv(model_files.FOLDER_VARIABLE, str(write_model(Path("model"))))
    monkeypatch.setattr(breed_flags, "EXTRA_CANDIDATES", 3)
    monkeypatch.setattr(output, "usual_workers", lambda: 1)
    for name, hue in HUES.items():
        save_creature(
            Creature(name, Genome.from_genes({"coat.main.chroma": 0.15, "coat.main.hue": hue})), f"{name}.creature"
        )
    flags = ["--count", "1", "--seed", "1", "--mutation", "0", "--brief", "rufescent", "--rank", "--out", "red"]
    assert main(["breed", "Red.creature", "Blue.creature", *flags]) == 0
    [red] = Path("red").iterdir()
    assert load_creature(red).genome.genes()["coat.main.hue"] == pytest.approx(HUES["Red"], abs=0.3)
