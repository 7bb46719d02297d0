import re
import time
from collections import Counter

import pytest

from palate.ballots.ballot import PHRASES, Ballot, parse_asks
from palate.ballots.pages import paper
from palate.ballots.store import Store
from palate.errors import InputError
from palate.storage.tastings.answers import answers_table
from palate.storage.tastings.seats import seats_table


def ratings(store):
    return answers_table(store)[["consumer", "liking"]].to_numpy().tolist()


def test_phones_get_the_rows_in_order_and_see_codes_alone(tasting):
    store, phone = tasting(people=2)
    for seat in (1, 2):
        mine = phone().start()
        for serving in [each for each in store.servings() if each.seat == seat]:
            assert (mine.seat, mine.codes) == (seat, [serving.code])
            mine.tap(q0="7")
        assert PHRASES["thanks"] in mine.page.text
        assert not re.search("Alder|sugar|Cedar|<script", "".join(mine.pages))
    assert PHRASES["full"] in phone().scan().page.text


def test_a_double_tap_and_back_count_once(tasting):
    store, phone = tasting()
    mine = phone().scan()
    welcome = mine.hidden
    for _ in range(2):
        mine.client.cookies.clear()
        mine.client.post(mine.door, data=welcome)
    assert len(store.visits()) == 1
    first = mine.scan().hidden
    second = mine.tap(q0="3").codes
    assert mine.tap(**first, q0="9").codes == mine.reload().codes == mine.scan().codes == second
    assert mine.tap(step="2", q0="9").codes == second
    assert ratings(store) == [["C001", 3]]


def test_one_tablet_serves_taster_after_taster(tasting):
    _, phone = tasting()
    tablet = phone()
    assert [tablet.start().finish().seat for _ in range(3)] == [1, 2, 3]


@pytest.mark.parametrize(
    ("typed", "said"),
    [("2", "taken"), ("9", "no_seat"), ("two", "no_seat"), ("9" * 30, "no_seat"), ("²", "no_seat")],
)
def test_a_numbered_seat_goes_to_one_taster(tasting, typed, said):
    _, phone = tasting()
    assert phone().start(" C002 ").seat == 2
    assert PHRASES[said] in phone().start(typed).page.text
    assert [phone().start().seat for _ in range(2)] == [1, 3]


@pytest.mark.parametrize(
    "wrong",
    [
        {"q0": "10"},
        {"q0": "0"},
        {"q0": "5.5"},
        {"q0": ""},
        {"q0": ["4", "5"]},
        {"q1": "3"},
        {"q2": "x" * 1001},
    ],
)
def test_an_answer_off_its_scale_is_refused_and_the_rest_stays_filled_in(tasting, wrong):
    store, phone = tasting("liking", "cata:a,b", "comment", "intent")
    page = phone().start().tap(**{"q0": "5", "q3": "2"} | wrong).page
    assert page.status_code == 422 and 'name="q3" value="2" checked' in page.text and not store.answered


def test_text_stays_text(tasting):
    _, phone = tasting("liking:<i>Nice?</i>", "cata:<i>a,b", "comment")
    text = phone().start().tap(q2="</textarea><i>").page.text
    assert "<i>" not in text and text.count("&lt;i&gt;") >= 3


def test_keys_sizes_and_rates_are_bounded(tasting, monkeypatch):
    monkeypatch.setattr("palate.ballots.server.monotonic", lambda: 0)
    store, phone = tasting()
    mine = phone().start()
    client, root = mine.client, mine.door.rpartition("/")[0]
    for path in ("/", "/ballots.sqlite", f"/é/{store.visits()[0].token}", f"/{store.state.key}/{'0' * 32}"):
        assert client.post(root + path, data={"step": "0", "q0": "5"}).status_code == 404
    assert mine.client.post(mine.page.url, data=b"a" * 70_000).status_code == 413
    assert [client.get(f"{root}/wrong").status_code for _ in range(70)][-1] == 429
    assert [client.get(mine.page.url).status_code for _ in range(310)][-1] == 429
    assert phone().start().seat == 2 and not store.answered


def test_a_freed_seat_keeps_its_answers_apart(tasting):
    store, phone = tasting()
    gone = phone().start().tap(q0="2")
    store.free(1)
    assert PHRASES["freed"] in gone.tap(q0="9").page.text
    assert phone().start().finish().seat == 1
    assert ratings(store) == [["C001-2", 2], *[["C001", 5]] * 3]
    with pytest.raises(InputError, match="cannot be freed"):
        store.free(1)


def test_someone_goes_on_with_another_phone_in_a_full_test(tasting):
    store, phone = tasting(people=2)
    codes = phone().start().tap(q0="2").codes
    phone().start()
    store.free(1, same_person=True)
    assert PHRASES["full"] in phone().start().page.text
    assert phone().start("1").codes == codes


def test_a_closed_test_takes_nothing_and_reopens_where_it_was(tasting):
    store, phone = tasting()
    mine = phone().start()
    codes = mine.codes
    store.close()
    assert PHRASES["closed"] in mine.tap(q0="5").page.text and PHRASES["closed"] in phone().scan().page.text
    store.open()
    assert mine.reload().codes == codes and not store.answered


def test_a_later_session_needs_the_seat_and_does_not_ask_about_the_person_again(tasting):
    store, phone = tasting("liking", "about:Age=young,old", per_session=3, sessions=2)
    assert PHRASES["come_back"] in phone().start("3").finish(q0="4", q1="2").page.text
    store.open(2)
    assert PHRASES["no_seat"] in phone().start().page.text
    phone().start("3").finish(q0="8")
    table = answers_table(store)
    assert table.groupby(["consumer", "session", "Age"])["liking"].sum().to_dict() == {
        ("C003", 1, "old"): 12,
        ("C003", 2, "old"): 24,
    }


def test_the_pause_cannot_be_skipped(tasting, monkeypatch):
    store, phone = tasting(ballot=Ballot(pause=30))
    mine = phone().start().tap(q0="5")
    assert 'http-equiv="refresh"' in mine.page.text
    mine.tap(step="1", q0="5")
    assert len(ratings(store)) == 1
    later = time.time() + 31
    monkeypatch.setattr(time, "time", lambda: later)
    assert mine.reload().hidden == {"step": "1"}


def test_terms_stand_in_every_place_equally_often_on_phone_and_paper(tasting):
    store, phone = tasting("liking", "cata:a,b,c,d")
    terms = re.compile(r'type="checkbox"\s*>(\w)')
    orders = [terms.findall(phone().start().page.text) for _ in range(4)]
    assert set(Counter(pair for order in orders for pair in enumerate(order)).values()) == {1}
    assert terms.findall(paper(store, [2], 1).decode()) == orders[1] * 3


def test_every_word_can_be_hers(tasting):
    ballot = Ballot.from_json(
        Ballot(parse_asks(["comment:ü", "cata:ä,ö"]), "Ü", "Ö", phrases=dict.fromkeys(PHRASES, "ß"))
        .to_json()
        .replace("Which of these words describe it? Tick all that apply.", "Ä")
    )
    mine = tasting(ballot=ballot)[1]().start().finish(q1="1")
    assert not re.search("[a-z]", re.sub(r"<style>.*?</style>|<[^>]*>", "", "".join(mine.pages), flags=re.S))


def test_questions_change_only_until_someone_answers(tasting):
    store, phone = tasting()
    seated = phone().start()
    store.define(changed := Ballot(parse_asks(["intent"])), store.servings())
    assert seated.tap(q0="5").page.status_code == 404
    phone().start().tap(q0="5")
    store.define(changed, store.servings())
    for ballot, servings in ((Ballot(), store.servings()), (changed, store.servings()[:-3])):
        with pytest.raises(InputError, match="cannot change"):
            store.define(ballot, servings)


def test_the_leader_sees_what_to_serve_next(tasting):
    store, phone = tasting()
    phone().start().finish()
    phone().start().tap(q0="5")
    cups = {(each.seat, each.position): f"{each.code} ({each.product})" for each in store.servings()}
    assert seats_table(store).iloc[:, :4].to_numpy().tolist() == [
        [2, "Sample 2 of 3", cups[2, 2], cups[2, 3]],
        [3, "Free", "", cups[3, 1]],
        [4, "Free", "", cups[4, 1]],
        [1, "Finished", "", ""],
    ]


def test_a_full_disk_is_not_acknowledged_and_loses_nothing(tasting):
    store, phone = tasting("liking", "comment", people=20)
    store._db.execute("PRAGMA max_page_count = 1")
    mine, kept = phone().start(), 0
    while mine.tap(q0="6", q1="x" * 900).page.status_code == 200:
        kept += 1
        mine = mine if "step" in mine.hidden else phone().start()
    assert PHRASES["unsaved"] in mine.page.text and "x" * 900 in mine.page.text
    with Store(store.folder) as other:
        assert len(ratings(other)) == kept > 0
    store._db.execute("PRAGMA max_page_count = 10000")
    assert mine.tap(q0="6").page.status_code == 200 and len(ratings(store)) == kept + 1
