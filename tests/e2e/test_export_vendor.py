"""The vendor's parser reads the synthetic captures as they are meant, and its export agrees with ours."""

import pytest

from reports import Export, assert_operators
from synthetic import A2, CHIPS, Capture
from synthetic.chips import CHIP_GROUPS
from synthetic.workloads import model, wrapping

CASES = {
    **{
        f"{chip}-{group}": lambda c=chip, g=group: model(Capture(c, metrics=g)) for chip, group in CHIP_GROUPS
    },
    **{f"{chip}-level-0": lambda c=chip: model(Capture(c, level=0)) for chip in CHIPS},
    **{f"{chip}-no-metrics": lambda c=chip: model(Capture(c, metrics=None)) for chip in CHIPS},
    **{f"{chip}-wraps": lambda c=chip: wrapping(Capture(c)) for chip in CHIPS},
    "910B-late-flips": lambda: wrapping(Capture(A2, flip_delay=2)),
    "910B-devices": lambda: model(Capture(A2, devices=(0, 3))),
}


@pytest.mark.parametrize("case", CASES)
def test_both_parsers_agree(export, vendor_export, assert_same_export, prof, tmp_path, case):
    capture = CASES[case]()
    capture.write(prof)
    vendor_export(prof)
    assert_operators(capture, Export(prof))
    assert_same_export(prof, export(prof, dest=tmp_path / "ours").root)
