"""A few of the seeded damaged files of `benchmarks.fuzz`, for each parser that is quick."""

import pytest

from tests.support.fuzzing import PARSERS, outcome, write_case

CASES = 12
FOUND_FAULTS = {"brief": [20], "pool 4": [68]}


@pytest.mark.parametrize("name", [name for name, parser in PARSERS.items() if parser.slowness < 10])
def test_a_damaged_file_is_read_or_clearly_refused(name, tmp_path):
    sample, numbers = PARSERS[name].sample(), [*range(CASES // PARSERS[name].slowness), *FOUND_FAULTS.get(name, ())]
    outcomes = {outcome(name, write_case(name, sample, 1, number, tmp_path)) for number in numbers}
    assert outcomes <= {"read", "refused"}
