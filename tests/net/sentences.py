"""Checks that a finding's sentence says what the table beside it shows."""

import re

import numpy as np
import pytest

from tests.net.designs import NAMES

FAULTS = re.compile(r"\b(nan|NaN|None|inf)\b(?! of)|<NA>|-0\.0+\b(?!\d)| \.|\(\)")


def named_in(sentence):
    return re.findall("|".join(NAMES), sentence)


def figures_in(sentence):
    return [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", sentence)]


def leading_number(cell):
    return figures_in(str(cell))[0] if figures_in(str(cell)) else np.nan


def is_extreme(column, product, figure, decimals, lowest=False):
    """The product has the column's highest or lowest value, which is the sentence's figure."""
    extreme = column.min() if lowest else column.max()
    assert column[product] == pytest.approx(extreme, abs=1e-6)
    assert figure == pytest.approx(extreme, abs=0.5 * 10**-decimals + 0.0051)


def mean_liking(found, table):
    measure = next(name for name in table if "mean" in name.lower())
    if "cannot be compared" not in found.finding:
        is_extreme(
            table[measure], named_in(found.finding)[0], figures_in(found.finding)[0], 1, "rank" in measure
        )


def topline(found, table):
    means = table["Mean"].map(leading_number)
    assert means.is_monotonic_decreasing
    is_extreme(means, named_in(found.finding)[0], figures_in(found.finding)[0], 2)


def spread(found, table):
    top = table.iloc[:, -2:].sum(axis=1)
    (most, least), (high, low) = named_in(found.finding), figures_in(found.finding)
    is_extreme(top, most, high, 0)
    is_extreme(top, least, low, 0, lowest=True)


def subgroups(found, table):
    for sentence in (found.finding, *found.points):
        if products := named_in(sentence):
            for figure, level in re.findall(r"(\d+\.\d) in ([^.]+?)(?= and \d|\.$)", sentence):
                [column] = [name for name in table if name.startswith(f"{level} (n =")]
                assert leading_number(table[column][products[0]]) == pytest.approx(float(figure), abs=0.056)


def shelf(found, table):
    is_extreme(table.iloc[:, 0], named_in(found.finding)[0], figures_in(found.finding)[1], 0)
    assert table.iloc[:, 0].sum() == pytest.approx(100)


def preference_map(found, table):
    if products := named_in(found.finding):
        shares = table.set_index("Product").filter(regex="highest|Predicted").iloc[:, -1]
        assert figures_in(found.finding)[0] == pytest.approx(shares[products[0]], abs=0.51)
        assert "No clear differences" in found.finding or shares[products[0]] == shares.max()


def best_range(found, table):
    row = table[table["Chosen"]] if "Chosen" in table else table[table["In the range"]]
    stated = [float(each) for each in re.findall(r"(\d+)%", found.finding)]
    columns = ["Reach (%)", *["95% low", "95% high"] * (not found.aside)]
    assert stated == pytest.approx(row.iloc[-1][columns].tolist(), abs=0.51)
    assert set(named_in(found.finding)) == set(named_in(" ".join(row.filter(like="Product").iloc[:, 0])))


def benchmark(found, table):
    for clause, verdict in re.findall(
        r"([\w ]+?) (?:is|are) (better|worse|equal)", found.finding.partition(": ")[2]
    ):
        products = table.index[table["Verdict"].str.lower().str.startswith(verdict)]
        assert set(named_in(clause)) == set(products) or figures_in(clause) == [len(products)]


def extremes(pattern, decimals):
    """For a point such as `runs from 2.1 (Elm) to 7.0 (Fir)`, about the table's first column."""

    def check(found, table):
        if found.points and (match := re.search(pattern, found.points[0])):
            column = table.iloc[:, 0].map(leading_number)
            column = column[table["Team"] == table["Team"][match["most"]]] if "Team" in table else column
            is_extreme(column, match["most"], float(match["high"]), decimals)
            is_extreme(column, match["least"], float(match["low"]), decimals, lowest=True)

    return check


def against_control(found, table):
    counts = table["Attributes that differ"]
    assert counts.is_monotonic_increasing and named_in(found.finding)[0] == counts.index[0]
    assert [*figures_in(found.finding), 0][0] == counts.iloc[0]


CHECKS = {
    "Mean liking": mean_liking,
    "Topline": topline,
    "Spread of answers": spread,
    "Liking by Region": subgroups,
    "Liking by Age": subgroups,
    "Shelf shares": shelf,
    "Preference map": preference_map,
    "Best range": best_range,
    "Best range (TURF)": best_range,
    "Against the benchmark": benchmark,
    "CATA": extremes(r"(?P<high>\d+)% for (?P<most>\w+) and (?P<low>\d+)% for (?P<least>\w+)", 0),
    "Sensory profile": extremes(
        r"(?P<low>[\d.]+) \((?P<least>\w+)\) to (?P<high>[\d.]+) \((?P<most>\w+)\)", 1
    ),
    "Profiles against the control": against_control,
}


def check(found):
    for sentence in (found.finding, *found.points, *found.cautions, *found.notes):
        assert not FAULTS.search(sentence), sentence
    if found.topic in CHECKS:
        CHECKS[found.topic](found, next(iter(found.tables.values())))
