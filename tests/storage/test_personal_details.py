"""Markers are planted wherever a file can hold something personal, and sought in every byte that is written."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import palate
from palate import storage
from palate.cli import main
from palate.reading.corrections import Corrections
from palate.reading.files.grid import Source
from palate.reading.table.anonymous import plain_codes
from palate.storage import Project
from palate.storage.batch import Batch, same_data
from palate.storage.later_sessions import study_of
from palate.storage.revision import with_data
from palate.study.exclusions import Exclusions
from tests.reading.exports import rows_of, workbook
from tests.storage.test_redaction import contents

PEOPLE, PRODUCTS = 30, ["Alder", "Birch", "Cedar", "Damson"]
MARKER = re.compile("zqx|7700.?9|嚻|51\\.50741".encode(), re.IGNORECASE)
SYLLABLES = ["".join(pair) for pair in product("bdklmn", "aeiou")]
CODES = [f"P{number + 1:03}" for number in range(PEOPLE)]
IDS = {
    "full names": [f"{each.title()}ra Zqx{each}" for each in SYLLABLES],
    "lower case": [f"{each}ra zqx{each}" for each in SYLLABLES],
    "first names": [f"Zqx{each}" for each in SYLLABLES],
    "user names": [f"zqx{each}{80 + number % 9}" for number, each in enumerate(SYLLABLES)],
    "Chinese": [f"嚻{chr(0x4F1F + number)}" for number in range(PEOPLE)],
    "telephones": [f"4477009{number:05}" for number in range(PEOPLE)],
    "spaced telephones": [f"+44 7700 9{number:05}" for number in range(PEOPLE)],
    "a few addresses": [f"zqx{n}@example.org" if n in (3, 17) else code for n, code in enumerate(CODES)],
}
NAMES = IDS["lower case"]


def some(texts, others=""):
    """A text for every seventh person."""
    return [text if number % 7 == 3 else others for number, text in enumerate(texts)]


COLUMNS = {
    "Feedback": some([f"ask for {name} next time" for name in NAMES]),
    "Anything else?": some(NAMES, "nothing"),
    "Extra": ["zqx was late"] + [""] * (PEOPLE - 1),
    "What did you like?": some(NAMES),
    "WhatsApp": IDS["telephones"],
    "Signal": some(IDS["telephones"]),
    "Parent/guardian": [NAMES[number // 2] for number in range(PEOPLE)],
    "Interviewer": IDS["full names"][:5] * 6,
    "Note": some(["Call Zqx about my allergy, please"] * PEOPLE),
    "Code": IDS["telephones"],
    "Children": IDS["Chinese"],
    "Latitude": [f"51.50741{number}" for number in range(PEOPLE)],
    "Years here": ["ask zqx", "447700912345", *range(20, 18 + PEOPLE)],
}
HONEST = {
    "Gender": ["Non-binary", *["Female", "Male"] * 14, "Female"],
    "Age": list(range(20, 20 + PEOPLE)),
    "Income": [21_350 + 1_111 * number for number in range(PEOPLE)],
    "Q6": ["Light User", "Medium User", "Heavy User"] * 10,
    "Q7": ["Weekly", "Monthly", "Less often than that"] * 9 + ["Never", "Never", "65+"],
}
SCORES = pd.DataFrame(np.random.default_rng(1).integers(1, 10, (PEOPLE, 4)), columns=PRODUCTS)


def people(ids=CODES, **columns):
    return pd.DataFrame({"consumer": ids, **columns})


def wide(table):
    return table.join(SCORES)


def long(table):
    return wide(table).melt(list(table), var_name="product", value_name="liking")


def turned(table, corner):
    return table.set_index("consumer").T.rename_axis(corner).reset_index()


def csv(table, above="", below=""):
    return Source("table.csv", (above + table.to_csv(index=False) + below).encode())


def experts(table):
    return csv(long(table).rename(columns={"consumer": "expert", "liking": "sweet"}))


def bare(table):
    return csv(long(table[["consumer"]]))


FILES = {
    "long": lambda table: {"ratings": csv(long(table))},
    "wide": lambda table: {"ratings": csv(wide(table))},
    "consumers": lambda table: {"ratings": bare(table), "consumers": csv(table)},
    "transposed": lambda table: {"ratings": bare(table), "consumers": csv(turned(table, "attribute"))},
    "attribute rows": lambda table: {
        "ratings": bare(table),
        "consumers": csv(table.melt("consumer", var_name="question", value_name="answer")),
    },
    "workbook": lambda table: {
        "ratings": workbook(
            {
                "Ratings": rows_of(long(table[["consumer"]])),
                "Consumers": rows_of(table),
                "Rota": [["zqx opens"], ["zqx closes"]],
            }
        )
    },
    "experts": lambda table: {"ratings": bare(people()), "experts": experts(table)},
}


def saved(*batches):
    """The study and its batches as they are reopened, once the file is known to hold no marker."""
    study = study_of(batches)
    data = storage.to_bytes(Project(study, batches=batches))
    assert not re.findall(b".{0,40}(?:%b).{0,20}" % MARKER.pattern, contents(data), re.IGNORECASE)
    kept = storage.from_bytes(data).batches
    assert same_data(study_of(kept), study)
    return study, kept


@pytest.mark.parametrize("files", FILES)
def test_columns_are_judged_by_their_cells(files):
    table = people(**HONEST, **COLUMNS)
    if files == "experts":  # where text among scores is refused
        del table["Years here"]
    study, [kept] = saved(Batch(FILES[files](table)))
    assert not kept.rewritten and list(study.consumers.index) == CODES
    assert any("WhatsApp" in warning and "dropped" in warning for warning in study.warnings)
    if files != "experts":
        assert study.consumers[list(HONEST)].to_dict("list") == HONEST
        assert set(study.consumers["Anything else?"]) == {"nothing", "Other"}


@pytest.mark.parametrize(
    ("ids", "files"), [*zip(IDS, [*FILES, "long"], strict=True), ("a few addresses", "workbook")]
)
def test_ids_that_are_no_codes_get_one_in_every_table(ids, files):
    study, [kept] = saved(Batch(FILES[files](people(IDS[ids], Age=HONEST["Age"], Q7=HONEST["Q7"]))))
    assert not kept.rewritten and any("--names keep" in warning for warning in study.warnings)
    if files != "experts":
        first = study.ratings[study.ratings["product"] == "Alder"]
        assert list(study.consumers.loc[first["consumer"], "Age"]) == HONEST["Age"]
        assert len(set(CODES) & set(study.consumers.index)) == (PEOPLE - 2) * (ids == "a few addresses")


@pytest.mark.parametrize(
    "ids",
    [
        CODES,
        ["1001", "1002", "7"],
        ["CJ-012", "CJ 13", "j4", "A", "MK"],
        ["Judge 1", "Judge B", "Consumer_12"],
        ["LON-001", "S2-P04", "X7K2P"],
        [f"{site} {number}" for site in ("Lyon", "Köln", "北京") for number in range(5)],
        [str(20260001 + number) for number in range(9)],
        ["R_1hGkT9zQw3LmNoP", "3f2b8c1e-9a47-4d2b-8c55-0e1f2a3b4c5d"],
    ],
)
def test_ordinary_ids_are_codes(ids):
    assert plain_codes(ids) == set(ids)


def test_titles_footnotes_and_notes_beside_the_table_go_and_the_scale_stays():
    table = long(people()).assign(**{"Checked by zqx": ""})
    source = csv(
        table, "Run by Zqx on 07700 900123\nLiking on a 9-point scale, says zqx\n", "* zqx felt ill\n"
    )
    study, [kept] = saved(Batch({"ratings": source}))
    assert study.scales == {"liking": (1, 9)} and not kept.rewritten


def test_remarks_on_servings_write_ins_and_contacts_of_products_go():
    table = long(people())
    table["Feedback"] = [f"zqx {row}" if row % 25 == 0 else "" for row in table.index]
    table["CATA"] = ["sweet, zqx's jam", *(["sweet", "sour, sweet", "sour"] * 40)[1:]]
    table["Extra"] = ["zqx was late"] + [""] * (len(table) - 1)
    facts = pd.DataFrame({"product": PRODUCTS, "Sugar": [1, 2, 4, 3], "Maker": IDS["telephones"][:4]})
    facts["Notes"] = ["ask zqx", "", "", ""]
    study, _ = saved(Batch({"ratings": csv(table), "products": csv(facts)}))
    assert set(study.cata) == {"sweet", "sour", "Other"} and list(study.products) == ["Sugar"]


def test_people_in_headings_on_sheets_or_without_ratings_are_covered():
    matrix = turned(wide(people(NAMES)), "product").assign(**{"zqx stayed away": ""})
    saved(Batch({"ratings": csv(matrix)}))
    table = long(people(NAMES))
    saved(Batch({"ratings": csv(table.assign(liking=table["liking"].mask(table["consumer"] == NAMES[4])))}))
    sheets = {name: rows_of(rows.iloc[:, 1:]) for name, rows in table.groupby("consumer") if name < "de"}
    saved(Batch({"ratings": workbook(sheets)}))


def test_strangers_slips_and_pairs_are_not_named_in_warnings_or_corrections():
    table = long(people(NAMES))
    table.loc[0, "consumer"] = NAMES[0].upper()
    others = people(["zqx nobody", "Zqx Misspelt", *NAMES[2:]], Age=HONEST["Age"])
    pair = Corrections.of(map_consumer={"Zqx Misspelt": NAMES[1]})
    study, _ = saved(Batch({"ratings": csv(table), "consumers": csv(others)}, pair))
    assert study.consumers["Age"].count() == PEOPLE - 1
    among_codes = people(IDS["a few addresses"], Age=HONEST["Age"])
    saved(Batch({"ratings": bare(people()), "consumers": csv(among_codes)}))


def test_what_the_user_keeps_is_kept():
    sources = FILES["long"](people(NAMES, Parent=COLUMNS["Parent/guardian"], Else=COLUMNS["Anything else?"]))
    corrections = Corrections()
    for note in Batch(sources).reading.notes:
        for remedy in note.remedies:
            corrections = corrections.plus(**remedy.options)
    batch = Batch(sources, corrections)
    project = storage.from_bytes(storage.to_bytes(Project(batch.reading.require(), batches=(batch,))))
    kept = study_of(project.batches).consumers
    assert list(kept.index) == NAMES and list(kept["Parent"]) == COLUMNS["Parent/guardian"]
    assert kept["Else"].iloc[3] == NAMES[3]

    left_out = replace(project.settings, exclusions=Exclusions(consumers=(NAMES[0],)))
    undone = with_data(replace(project, settings=left_out), study_of([Batch(sources)]), (Batch(sources),))
    assert undone.notices and not MARKER.search(contents(storage.to_bytes(undone)))


def test_a_later_session_finds_the_same_people_and_never_takes_a_newcomer_for_one():
    first = Batch({"ratings": csv(long(people(NAMES)).query("consumer in @NAMES[:20]"))})
    again = long(people([name.title() for name in NAMES[::-1]]))
    later = Batch({"ratings": csv(again.query("product != 'Alder'").head(15 + PEOPLE))})
    study, kept = saved(first, later)
    sessions = study.ratings.groupby("consumer")["session"].nunique()
    assert len(sessions) == PEOPLE and set(sessions[sessions == 2].index) == {
        f"C{n:02}" for n in range(1, 21)
    }
    birch = study.ratings.query("session == '2' and product == 'Birch'").set_index("consumer")["liking"]
    assert birch["C01"] == SCORES["Birch"].iloc[-1]

    study, _ = saved(kept[0], later)  # after a restart the names are gone
    assert len(study.consumers) == 20 + PEOPLE and "count as new" in study.warnings[-1]


def test_no_file_of_the_commands_holds_a_marker(tmp_path, capsys):
    ratings, out = tmp_path / "panel.csv", tmp_path / "out"
    ratings.write_bytes(csv(long(people(NAMES, **COLUMNS)), "Run by Zqx\n").data)
    assert not main(["analyze", str(ratings), "--out", str(out)])
    assert not main(["report", str(out / "study.palate"), "--out", str(out / "report.xlsx")])
    assert not [path.name for path in out.iterdir() if MARKER.search(contents(path.read_bytes()))]
    assert not MARKER.search("".join(capsys.readouterr()).encode())
    assert list(palate.read_study(ratings, names="keep").consumers.index) == NAMES
