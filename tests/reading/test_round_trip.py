import random
from pathlib import Path

import numpy as np
import pytest

from palate.kinds.reader import interpret
from palate.reading.files.grid import Source
from tests.reading.exports import LAYOUTS, laid_out, random_panel, saved

INPUTS = Path(__file__).parent / "inputs"


def ratings_of(study):
    return {
        (who, what): score
        for who, what, score in study.rated()[["consumer", "product", study.aspect()]].to_numpy()
    }


def read_back(layout, seed):
    rng = np.random.default_rng([seed, LAYOUTS.index(layout)])
    panel = random_panel(rng)
    source = saved(laid_out(panel, layout, rng), rng)
    return panel.stack().dropna().to_dict(), source, interpret({"ratings": source})


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.long(but=["long", "consumer-rows"])
def test_random_studies_in_random_dialects_read_back_the_same(layout):
    for seed in range(20):
        truth, source, reading = read_back(layout, seed)
        assert ratings_of(reading.require()) == truth, (seed, source.data[:300])


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 3, 20])):
        at = rng.randrange(len(data) + 1)
        junk = rng.choice(
            [
                b",",
                b";",
                b"\t",
                b"\n",
                b'"',
                b"\x00",
                b"\xff",
                b"1e999",
                b"-",
                b"inf",
                b"Mean",
                b"",
                b"9" * 40,
            ]
        )
        data[at : at + rng.choice([0, 1, 1, 8, 200])] = junk * rng.choice([1, 1, 5])
    return bytes(data)


@pytest.mark.long
def test_damaged_files_give_a_study_or_a_refusal_that_says_why():
    rng, outcomes = random.Random(0), []
    files = sorted(path for path in INPUTS.iterdir() if path.name != "EXPECTED.csv")
    for trial in range(120):
        table, path = rng.choice(["ratings"] * 3 + ["products", "experts", "consumers"]), rng.choice(files)
        reading = interpret(
            {"ratings": INPUTS / "clean.csv", table: Source(path.name, damaged(path.read_bytes(), rng))}
        )
        outcomes.append(reading.study is not None)
        if reading.study:
            assert np.isfinite(reading.study.summary()["mean_rating"]), trial
        else:
            assert len(str(reading.refusal).split()) > 5, trial
    assert 12 < sum(outcomes) < 108
