import numpy as np
import pytest

from beastwright.viewer.images.text_rendering import render_text

pytestmark = pytest.mark.usefixtures("qapp")


def drawn(text, most_width=1000):
    return render_text(text, 24, (0, 0, 0), most_width)


@pytest.mark.parametrize("letters", ["竜狼", "용범", "🐉🦖", "कख", "กข"])
def test_letters_of_any_script_are_not_all_the_same_box(letters):
    first, second = (np.asarray(drawn(letter).picture) for letter in letters)
    assert first[..., 3].any() and not np.array_equal(first, second)


def test_arabic_is_joined_and_accents_combine():
    assert drawn("ببب").width < 0.7 * 3 * drawn("ب").width
    assert drawn("e\u0301").picture == drawn("é").picture


@pytest.mark.parametrize("name", ["Gorax " * 30, "竜" * 200, "تنين " * 40])
def test_a_long_name_stays_within_its_width(name):
    left, _, right, _ = drawn(name, 300).picture.getbbox()
    assert 250 < right - left <= 302
