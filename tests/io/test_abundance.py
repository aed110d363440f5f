import io

import pytest

from succpred.io import read_abundance


@pytest.mark.parametrize("rows", ["", "\n,\n", "A,\nB,NA\n", "Total,100\n"])
def test_a_table_with_no_abundance_is_refused(rows):
    with pytest.raises(ValueError, match="no abundances below its header"):
        read_abundance(io.StringIO(f"protein,ppm\n{rows}"))


def test_proteins_with_no_value_are_skipped():
    assert read_abundance(io.StringIO("protein,ppm\nA,NA\nB,2.5\n")).to_dict() == {"B": 2.5}
