import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palate import limits, storage
from palate.intervals.demo import demo_curves
from palate.intervals.kept import AS_KEPT, kept_file
from palate.kinds.reader import read_curves
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.storage import Project
from palate.storage.batch import Batch, same_data
from tests.reading.exports import LAYOUTS, laid_out, random_panel, rows_of, saved, workbook

NAMES = ["Ana Garrido", "Bert Olsen", "Chloé Martin", "Dmitri Ivanov", "Eve Adams", "Farid Haddad"]
PEOPLE = pd.DataFrame(
    {
        "consumer": [f"K{number}" for number in range(6)],
        "Name": NAMES,
        "Contact": [f"secret{number}@example.org" for number in range(6)],
        "Phone": [f"60055512{number}" for number in range(6)],
        "Age": [23, 35, 47, 59, 61, 30],
    }
)
SECRETS = [*(name.split()[1] for name in NAMES), "secret", "60055512"]
SCORES = np.random.default_rng(0).integers(3, 10, (6, 3))
WIDE = PEOPLE.assign(**dict(zip(["Alder", "Birch", "Cedar"], SCORES.T, strict=True)))
LONG = WIDE.melt(list(PEOPLE), var_name="product", value_name="liking")
PLAIN = LONG[["consumer", "product", "liking"]]
BY_NAME = LONG[["Name", "product", "liking"]]


def csv(table, above="", **options):
    return Source("table.csv", (above + table.to_csv(index=False, **options)).encode("cp1252"))


def contents(data):
    """Every byte of a file, with archives inside archives unpacked."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"".join(contents(archive.read(name)) for name in archive.namelist())


def reopened(batch):
    """The batch as a saved study holds it, once it is known to hide the secrets and give the same study."""
    study = batch.reading.require()
    data = storage.to_bytes(Project(study, batches=(batch,)))
    assert not [secret for secret in SECRETS if secret.encode() in contents(data)]
    [kept] = storage.from_bytes(data).batches
    assert same_data(kept.reading.require(), study)
    return kept


STRANGER = pd.DataFrame({"Name": ["Zed Adams"], "Age": [70]})
CASES = {
    "beside the ratings": {"ratings": csv(LONG, "Ciders\n\n", sep=";")},
    "wide": {"ratings": csv(WIDE)},
    "comments": {"ratings": csv(PLAIN.assign(Comments="call me,\nthe secret is out"))},
    "consumers": {"ratings": csv(PLAIN), "consumers": csv(PEOPLE)},
    "transposed": {
        "ratings": csv(PLAIN),
        "consumers": csv(PEOPLE.set_index("consumer").T.reset_index()),
    },
    "names for ids": {
        "ratings": csv(BY_NAME),
        "consumers": csv(pd.concat([PEOPLE[["Name", "Age"]], STRANGER])),
    },
    "named experts": {
        "ratings": csv(PLAIN),
        "experts": csv(BY_NAME.rename(columns={"Name": "expert", "liking": "sweet"})),
    },
    "other sheets": {
        "ratings": workbook({"Data": rows_of(LONG), "Call": rows_of(PEOPLE[["Name", "Contact"]])})
    },
}


@pytest.mark.parametrize("sources", CASES.values(), ids=CASES)
def test_files_are_kept_in_their_own_layout_without_anything_personal(sources):
    assert not reopened(Batch(sources)).rewritten


def test_names_in_headings_or_in_two_columns_do_not_reach_the_file_either():
    reopened(
        Batch({"ratings": csv(BY_NAME.pivot(index="product", columns="Name", values="liking").reset_index())})
    )
    parts = BY_NAME["Name"].str.split(expand=True).set_axis(["First name", "Last name"], axis=1)
    reopened(Batch({"ratings": csv(parts.join(BY_NAME[["product", "liking"]]))}))


def test_a_column_that_the_user_calls_personal_and_a_skipped_line_are_covered():
    table = PLAIN.assign(Club=LONG["Name"].str.split().str[1], Booth=3, Contact=LONG["Contact"])
    corrections = Corrections.of(role={"Club": "personal"}, skip_line=[4, 10, 16])
    kept = reopened(Batch({"ratings": csv(table, "Ciders\n")}, corrections))
    assert kept.corrections == corrections and not kept.rewritten


def test_a_file_with_nothing_to_hide_is_kept_as_it_came_unless_it_is_large(monkeypatch):
    source = csv(PLAIN, sep="\t")
    assert reopened(Batch({"ratings": source})).sources == {"ratings": source}
    monkeypatch.setattr(limits, "KEPT_FILE_BYTES", 10)
    assert reopened(Batch({"ratings": source})).rewritten == ["ratings"]


@settings(max_examples=4)
@given(st.integers(0, 2**32), st.sampled_from(LAYOUTS))
def test_any_export_and_the_tables_of_its_study_read_the_same_after_saving(seed, layout):
    rng = np.random.default_rng(seed)
    batch = Batch({"ratings": saved(laid_out(random_panel(rng), layout, rng), rng)})
    assert not reopened(batch).rewritten
    assert same_data(Batch.of(batch.reading.study).reading.require(), batch.reading.study)


def test_curves_are_kept_as_understood_and_numbered_where_people_name_them():
    train, _ = demo_curves()
    again = read_curves(kept_file(train, "curves.csv"), AS_KEPT)
    assert again.classes.equals(train.classes) and np.allclose(again.values, train.values, equal_nan=True)
    rows = [
        (name, number % 2, time, time * number) for number, name in enumerate(NAMES) for time in (0, 0.5, 2)
    ]
    source = csv(pd.DataFrame(rows, columns=["assessor", "label", "time", "value"]))
    curves = read_curves(source)
    kept = kept_file(curves, source.name)
    assert "Olsen" in curves.values.index[1] and b"Olsen" not in kept.data
    assert (
        read_curves(kept, AS_KEPT).values.reset_index(drop=True).equals(curves.values.reset_index(drop=True))
    )


def test_curves_keep_the_names_of_their_samples_beside_a_number_for_the_assessor():
    rows = [
        (name, sample, number % 2, time, time * number)
        for number, name in enumerate(NAMES)
        for sample in ("Vanilla custard", "Dark Chocolate")
        for time in (0, 0.5, 2)
    ]
    curves = read_curves(csv(pd.DataFrame(rows, columns=["assessor", "sample", "label", "time", "value"])))
    once = read_curves(kept_file(curves, "curves.csv"), AS_KEPT)
    assert list(once.values.index[:3]) == [
        "no. 1 / Vanilla custard",
        "no. 1 / Dark Chocolate",
        "no. 2 / Vanilla custard",
    ]
    assert read_curves(kept_file(once, "curves.csv"), AS_KEPT).values.index.equals(once.values.index)
