import pytest
import trimesh

from beastwright.core import BeastwrightError
from beastwright.rig.formats.meshes import read_mesh

ELL = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n"  # concave, with an area of 3


@pytest.mark.parametrize(
    "raw",
    [
        ELL.encode(),
        ELL.encode("utf-8-sig"),
        ELL.encode("utf-16"),
        ELL.replace(" ", "\t").replace("\n", "\r\n").encode(),
        ("# café\n" + ELL.replace("6\n", "6 # the end")).encode("latin-1"),
        ELL.replace("3 4", "3 \\\n4").encode(),
        ("o a\nv 9 9 9\no b\n" + ELL.replace("1 2 3 4 5 6", "-1/1 -2//2 -3/1/1 -4 -5 -6")).encode(),
    ],
)
def test_obj_opens_as_people_save_it(tmp_path, raw):
    (tmp_path / "ell.OBJ").write_bytes(raw)
    mesh = trimesh.Trimesh(*read_mesh(tmp_path / "ell.OBJ"))
    assert (len(mesh.faces), mesh.area) == (4, pytest.approx(3))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.obj", "", "no faces"),
        ("a.obj", ELL.replace("v 0 0 0", "v nan 0 0"), "line 5"),
        ("a.obj", ELL + "f 1 2", "line 8"),
        ("a.obj", ELL + "f 1 2 7", "line 8: a face uses a vertex that is not there"),
        ("a.ply", "nonsense", "damaged"),
    ],
)
def test_a_bad_mesh_is_explained(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(BeastwrightError, match=words):
        read_mesh(tmp_path / name)
