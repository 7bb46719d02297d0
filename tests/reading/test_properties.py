"""What holds for any quoting, any ranks and any list of comparisons."""

import csv
import io
import shlex

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

import palate
from palate.reading.corrections import quoted
from palate.reading.files.grid import split_rows
from tests.reading.exports import text

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
AWKWARD = "a1'\"$`!\\,;=-’“é\t"


@quick
@given(st.text(AWKWARD + " "))
def test_a_posix_shell_reads_any_argument_back(word):
    assert shlex.split(quoted(word, powershell=False)) == [word]


@quick
@given(st.lists(st.lists(st.text(AWKWARD), min_size=3, max_size=3), min_size=1), st.sampled_from(",;\t"))
def test_cells_that_are_properly_quoted_come_back(rows, separator):
    csv.writer(file := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    assert [row for _, row in split_rows(file.getvalue().splitlines(True), separator, "f")] == rows


@quick
@given(
    st.lists(st.lists(st.integers(0, 5), min_size=4, max_size=4), min_size=3, max_size=8),
    st.sampled_from(["min", "average", "dense", "max"]),
)
def test_ranks_keep_each_persons_order_however_ties_are_written(felt, ties):
    ranks = rankdata(-np.array(felt), ties, axis=1)
    rows = [f"C{n},{'ABCD'[place]},{rank:g}" for (n, place), rank in np.ndenumerate(ranks)]
    read = palate.read_study(text(["consumer,product,rank", *rows])).ratings["rank"].to_numpy()
    assert (rankdata(read.reshape(-1, 4), axis=1) == rankdata(felt, axis=1)).all()
