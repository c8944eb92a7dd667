"""Uses the libraries in ways that the command line does not. `check_app.py` runs it in the app, as a behaviour."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from pxr import Sdf, Tf, Usd, UsdGeom, Vt
from PySide6.QtCore import QCollator, QDateTime, QLocale, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from beastwright.app.window.widgets.plots import new_plot
from beastwright.core.references.pictures import SUFFIXES, read_reference
from beastwright.core.stage.stage import Road
from beastwright.rig.physics import Stand
from beastwright.rig.physics.puppet import Puppet
from beastwright.rig.stage.trace_roads import roads_in


def _pictures() -> None:
    picture = Image.new("RGB", (256, 256), "white")
    ImageDraw.Draw(picture).line([20, 20, 128, 200, 230, 40], "black", 6)
    for suffix in SUFFIXES:
        picture.save(f"layout{suffix}")
        assert read_reference(Path(f"layout{suffix}")), suffix
    for suffix in (".png", ".jpg", ".webp"):
        assert QImage(f"layout{suffix}").width() == picture.width, suffix
    assert roads_in(Path("layout.png"), 100, Road(points=((0, 0), (1, 1))))


def _plots() -> None:
    parent = QWidget()
    plot = new_plot(parent)
    plot.resize(300, 200)
    plot.plot([0, 1, 2], [1, 3, 2], pen="#00ff00", symbol="o", symbolBrush="#ff0000")
    parent.show()
    QApplication.processEvents()
    plot.grab().save("plot.png")
    with Image.open("plot.png") as picture:
        assert (np.asarray(picture.convert("RGB")) == (255, 0, 0)).all(axis=2).any()


def _locales() -> None:
    """Qt asks ICU for these on Linux."""
    collator = QCollator(QLocale("de_DE"))
    collator.setNumericMode(True)
    assert collator.compare("Ähre 9", "Ähre 10") < 0 and collator.compare("Ähre", "Bär") < 0
    assert QLocale("de_DE").toUpper("ß") == "SS"
    assert QDateTime.currentDateTime().toString(Qt.DateFormat.ISODate)


def _usd() -> None:
    """Values and errors cross between USD's libraries."""
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.Mesh.Define(stage, "/Mesh").CreatePointsAttr().Set(Vt.Vec3fArray.FromNumpy(np.eye(3, dtype=np.float32)))
    layer = Sdf.Layer.CreateAnonymous(".usda")
    layer.ImportFromString(stage.GetRootLayer().ExportToString())
    assert np.array_equal(layer.GetAttributeAtPath("/Mesh.points").default, np.eye(3))
    try:
        layer.ImportFromString("#usda 1.0\ndef {")
    except Tf.ErrorException:
        return
    raise AssertionError("USD took a damaged layer.")


application = QApplication.instance() or QApplication(["probe", "-platform", "offscreen"])
for probe in (_pictures, _plots, _locales, _usd):
    probe()


class Wag(Stand):
    def step(self, puppet: Puppet) -> None:
        super().step(puppet)
        puppet.targets[puppet.joints("tail", "z")] = puppet.time
