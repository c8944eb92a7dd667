"""A few of the seeded damaged files of `benchmarks.fuzz`, for each parser that is quick."""

import numpy as np
import pytest

from beastwright.core.errors import PoolError
from beastwright.core.mesh_asset.serialisation import pack, unpack
from tests.support.fuzzing import PARSERS, outcome, write_case

CASES = 12
FOUND_FAULTS = {"brief": [(1, 20)], "pool 4": [(1, 68), (6103, 106), (6103, 299), (6103, 434)]}
"""Each of these seeds and cases once raised an unexpected error."""


@pytest.mark.parametrize("name", [name for name, parser in PARSERS.items() if parser.read and parser.slowness < 10])
def test_a_damaged_file_is_read_or_clearly_refused(name, tmp_path):
    cases = [(1, number) for number in range(CASES // PARSERS[name].slowness)] + FOUND_FAULTS.get(name, [])
    sample = PARSERS[name].sample()
    outcomes = {outcome(name, write_case(name, sample, *case, tmp_path)) for case in cases}
    assert outcomes <= {"read", "refused"}


def test_a_mesh_that_memory_cannot_hold_is_not_called_damaged(monkeypatch):
    def no_memory(*_, **__):
        raise MemoryError

    packed = pack({}, {"positions": np.zeros((3, 3))})
    monkeypatch.setattr(np.lib.format, "read_array", no_memory)
    with pytest.raises(PoolError, match="more memory"):
        unpack(packed)
