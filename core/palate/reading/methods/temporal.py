"""What was felt over time, from times in the headings, a column of times, or a list of clicks.

The clean form has a row for each evaluation and each time at which it says something, and a column for each attribute.
"""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from palate import limits
from palate.arrays import Floats, Ints, Mask
from palate.errors import InputError, listing
from palate.reading.corrections import Role
from palate.reading.curves.columns import FEWEST_POINTS, time_points, timed_columns
from palate.reading.files.workbook import check_size
from palate.reading.layouts.products_in_headings import Heading
from palate.reading.layouts.stacking import stack
from palate.reading.methods.servings import (
    across,
    down,
    maybe_one_product,
    people_in_headings,
    rates_liking,
    sheets_as_key,
    titled,
    with_answers,
)
from palate.reading.roles import answers
from palate.reading.roles.cell_evidence import mostly
from palate.reading.roles.keys import PRODUCT_KINDS, find_assessor
from palate.reading.roles.plan import TablePlan
from palate.reading.study.ratings import Rated
from palate.reading.table.anonymous import plain_codes
from palate.reading.table.column import Column, combine, first_rows
from palate.reading.table.numbers import number
from palate.reading.vocabulary import SESSION_KINDS, curve_heading, fold, has, person_label, product_label
from palate.study.questionnaire import Evidence, Measure, Question

_UNITS = {
    "ms|milliseconds?": 0.001,
    "min|mins|minutes?|minutos|minuten": 60,
    "s|secs?|seconds?|secondes|segundos|sekunden": 1,
}
_IN = rf"( (time|in|mm|ss|{'|'.join(_UNITS)}))*$"
_TIME = (
    rf"^((elapsed|click|event) )?(t|time|temps|tiempo|zeit|start|onset|debut|inicio|{'|'.join(_UNITS)}){_IN}"
)
_STOP, _DURATION = rf"^(stop|end|offset|fin|ende){_IN}", rf"^(duration|duree|duracion|dauer){_IN}"
_PART = re.compile(rf"(\d+(?:[.,]\d+)?) ?({'|'.join(_UNITS)})\b")
_SWITCH = dict.fromkeys(("on", "start", "select", "selected", "check", "checked"), 1.0)
_SWITCH |= dict.fromkeys(("off", "stop", "deselect", "deselected", "unselected", "uncheck", "unchecked"), 0.0)
_BEGINS = ("start", "begin", "debut", "depart", "inicio", "empezar", "beginn", "anfang")
_ENDS = ("stop", "end", "finish", "fin", "arret", "parar", "final", "ende", "stopp")
NAMES = {
    Measure.DOMINANT: r"tds|temporal dominance",
    Measure.PRESENT: r"tcata|t cata|temporal (cata|check)",
    Measure.INTENSITY: r"time intensity|temps intensite",
}
MOSTLY_FORWARD = 0.8
_IN_ORDER = "The times are right: put them in order", "time-order"
_TRIED = WeakKeyDictionary[TablePlan, Measure | None]()


@dataclass(frozen=True, eq=False)
class Events:
    """Each says that from a time on, an attribute has a value.

    Attributes:
        row: of the plan.
        replaces: each also ends whatever was on, as a click in TDS does. An attribute without a name does only that.
        spells: the ends come first, so that a start at the same time wins.
    """

    row: Ints
    time: Floats
    attribute: np.ndarray
    value: Floats
    replaces: bool = False
    spells: bool = False


def _times_across(plan: TablePlan) -> pd.Series:
    """By column, its time. Bare numbers may be products, unless they start at 0 or the user has said what this is."""
    timed = [column for column in timed_columns(plan) if plan.roles.get(column) in (None, Role.VALUE)]
    bare = [c for c in plan.free() if c.heading.replace(".", "").replace(",", "").isdigit()]
    said = plan.corrections.kind if plan.notes.table == "ratings" else plan.corrections.experts_kind
    named = len(bare) >= FEWEST_POINTS and bool(plan.free(*PRODUCT_KINDS) or plan.having(Role.PRODUCT))
    starts = named and (
        not all(c.heading.strip("0.,") for c in bare) or (_attribute(plan) and all(c.ticked for c in bare))
    )
    columns = timed if len(timed) > 2 else bare if starts or (said and len(bare) > 2) else []
    columns = [
        c for c in plan.columns if c in columns or (len(timed) > 2 and len(_PART.findall(c.heading)) > 1)
    ]
    return pd.Series(
        [_in_seconds(c.heading) for c in columns], pd.Index(columns, dtype=object), float
    ).dropna()


def _in_seconds(text: str, unit: float = 1) -> float:
    """Of a time such as `5`, `t5`, `0:05` or `1 min 5 s`. A bare number is in this `unit`."""
    if parts := _PART.findall(text.lower()) * (":" not in text and "-" not in text):
        return sum(number(amount) * _unit(name) for amount, name in parts)
    found = time_points({text: text})
    return float(found.iloc[0]) * (1 if ":" in text else unit) if len(found) else np.nan


def _column(plan: TablePlan, role: Role, pattern: str) -> Column | None:
    return next(
        iter(plan.having(role) or [c for c in plan.free() if has(pattern, c.heading) and c.labels]), None
    )


def _attribute(plan: TablePlan) -> Column | None:
    named = [c for c in plan.free() if c.kind == "attribute" or has(r"dominan\w*|sensation", c.heading)]
    return next(
        iter(
            plan.having(Role.ATTRIBUTE)
            or [c for c in named if not c.ticked and not c.scored]
            or plan.free("attribute")
        ),
        None,
    )


def _seconds(plan: TablePlan, column: Column) -> Floats:
    """Numbers, or times such as `5 s` and `0:05`; NaN for a gap."""
    unit, worded = (
        _unit(column.heading),
        pd.Series(column.text).where(column.filled & np.isnan(column.numbers)),
    )
    spelt = worded.map({text: _in_seconds(text, unit) for text in worded.dropna().unique()}).to_numpy(float)
    times = np.where(np.isnan(column.numbers), spelt, column.numbers * unit)
    plan.refuse(column, column.filled & np.isnan(times), "The time is no number", ". Give it in seconds.")
    plan.refuse(column, times < 0, "The time is below 0", ". Count it from the start of the tasting.")
    return times


def _unit(text: str) -> float:
    return next((seconds for pattern, seconds in _UNITS.items() if has(pattern, text)), 1)


def _is_switch(column: Column) -> bool:
    return bool(column.labels) and set(map(fold, column.labels)) <= set(_SWITCH)


def _values(plan: TablePlan, column: Column) -> Floats:
    if _is_switch(column):
        return pd.Series(column.text).map(lambda text: _SWITCH.get(fold(text), np.nan)).to_numpy(float)
    return answers.ticks(column) if column.ticked and not column.scored else answers.scores(plan, column)


def _events(plan: TablePlan) -> Events:
    """Also settles the keys."""
    attribute, headed = _attribute(plan), _times_across(plan)
    plan.assign(Role.ATTRIBUTE, attribute)
    if len(headed):
        return _from_headings(plan, attribute, headed)
    if (time := _column(plan, Role.TIME, _TIME)) is None:
        raise plan.notes.refusal(
            'There are no times. Add a column "Time", or a column for each time, headed as in "5 s".',
            plan.notes.control("role", "COLUMN=time"),
        )
    plan.assign(Role.TIME, time)
    plan.assign(
        Role.STOP,
        _column(plan, Role.STOP, _STOP) or _column(plan, Role.STOP, _DURATION) if attribute else None,
    )
    _unfold(plan)
    return _from_times(plan, plan.having(Role.TIME)[0], next(iter(plan.having(Role.ATTRIBUTE)), None))


def _measured(plan: TablePlan) -> list[Column]:
    """Beside a column of times: those of ticks, switches or intensities."""
    people = plan.groups(Role.CONSUMER)
    return plan.having(Role.VALUE) or [
        column
        for column in plan.free("value", "intensity", "", "aspect", "score", "admin")
        if (column.scored or column.ticked or _is_switch(column))
        and (column.kind != "admin" or has("status", column.heading))
        and not (column.constant_within(people) and len(column.labels) > 1)
    ]


def _from_times(plan: TablePlan, time: Column, attribute: Column | None) -> Events:
    rows, times, measured, stops = (
        np.arange(plan.rows),
        _seconds(plan, time),
        _measured(plan),
        plan.having(Role.STOP),
    )
    said = np.any([column.filled for column in ([attribute] if attribute else measured)], axis=0)
    plan.refuse(time, np.isnan(times) & said, "The time is missing")
    _require_forward(plan, time, times, attribute)
    if attribute is None:
        if not measured:
            raise plan.notes.refusal(
                "Nothing is recorded at these times. Add a column of attributes, or one for each."
            )
        plan.assign(Role.VALUE, *measured)
        names = np.repeat([column.name for column in measured], plan.rows).astype(object)
        values = np.concatenate([_values(plan, column) for column in measured])
        return Events(np.tile(rows, len(measured)), np.tile(times, len(measured)), names, values)
    names = np.where(attribute.filled, attribute.text, "")
    if stops:
        ends = _seconds(plan, stops[0]) + times * has(_DURATION, stops[0].heading)
        plan.refuse(
            stops[0], ends < times, "The time runs backwards, as it stops before it starts,", ". Correct it."
        )
        return _spells(names, times, ends)
    series = combine([plan.groups(Role.CONSUMER, Role.PRODUCT, Role.SESSION), attribute], plan.rows)
    if measured and len(measured[0].steps) > 2 and 3 * series.max() > plan.rows:
        plan.notes.warn(f'Each row was read as a click in TDS, and "{measured[0].name}" was left out.')
        plan.leave("Palate reads which attribute is dominant, and not how strongly", measured[0])
        measured = []
    plan.assign(Role.VALUE, *measured[:1])
    if measured and ((values := _values(plan, measured[0])) != 1).any():
        return Events(rows, times, names, values)
    # Only what is on has a row: at every time that it is on, or at the click that starts it.
    distinct = np.r_[np.unique(times[np.isfinite(times)]), np.nan]
    step = np.minimum(np.searchsorted(distinct, times), len(distinct) - 2)
    own = series * len(distinct) + step
    listed = np.isin(own + 1, own).mean() > 0.5
    return (
        _spells(names, times, distinct[step + 1])
        if listed
        else Events(rows, times, names, np.ones(plan.rows), True)
    )


def _spells(names: np.ndarray, starts: Floats, ends: Floats) -> Events:
    rows = np.tile(np.arange(len(names)), 2)
    return Events(rows, np.r_[ends, starts], names[rows], np.repeat([0.0, 1.0], len(names)), spells=True)


def _unfold(plan: TablePlan) -> None:
    """Beside a column of times, the other headings may be people or products."""
    sheets_as_key(plan)
    scored = [c for c in plan.free() if c.scored and (c.kind in ("", "option") or person_label(c.heading))]
    headings = {column: Heading(column.heading, "Intensity", column.above) for column in scored}
    by_sheet = any(column.kind == "part" for column in plan.having(Role.CONSUMER)) and not plan.free(
        *PRODUCT_KINDS
    )
    by_product = (
        by_sheet
        or plan.options.layout == "consumer-rows"
        or mostly(product_label, [c.heading for c in scored])
    )
    if len(scored) > 1 and all(column.above for column in scored) and not find_assessor(plan):
        _unfold_both(plan, headings)
    elif len(scored) > 1 and not find_assessor(plan):
        maybe_one_product(plan)
        plan.assign(Role.VALUE, *across(plan, headings, Role.CONSUMER))
    elif len(scored) > 1 and by_product:
        plan.assign(Role.VALUE, *across(plan, headings, Role.PRODUCT))
    else:
        if (
            len(scored) > 1
            and not plan.free(*PRODUCT_KINDS)
            and not plan.having(Role.PRODUCT, Role.ATTRIBUTE)
        ):
            plan.notes.ask(
                "The headings were read as attributes.",
                plan.notes.remedy("They are products", layout="consumer-rows"),
            )
        plan.assign(
            Role.VALUE,
            *(marked := [] if plan.having(Role.VALUE) else plan.free("value", "intensity") + scored),
        )
        down(plan, one_product=True)
        for column in marked:
            del plan.roles[column]


def _unfold_both(plan: TablePlan, headings: dict[Column, Heading]) -> None:
    """A column for each curve, under two rows of headings. People are the row that has codes, or more names."""
    lower, upper = ({each[row] for each in headings.values()} for row in (0, 2))
    people_below = (len(plain_codes(lower)) == len(lower), len(lower)) >= (
        len(plain_codes(upper)) == len(upper),
        len(upper),
    )
    roles = (Role.CONSUMER, Role.PRODUCT)[:: 1 if people_below else -1]
    plan.assign(Role.VALUE, *headings)
    plan.assign(Role.VALUE, *stack(plan, headings, roles[0]))
    plan.roles[plan.having(Role.SESSION, Role.REPLICATE)[-1]], plan.layout = roles[1], "product-rows"
    plan.notes.guess(f"The lower headings were read as the {roles[0]}s, and the upper as the {roles[1]}s.")


def _from_headings(plan: TablePlan, attribute: Column | None, headed: pd.Series) -> Events:
    columns = list(headed.index)
    if len(twice := headed.index[headed.duplicated()]):
        raise plan.notes.refusal(
            f"Two columns have the time {listing(column.heading for column in twice)}. Correct one."
        )
    if (back := _slips(np.diff(headed))).any():
        where = listing(column.heading for column in headed.index[1:][back])
        plan.notes.require(f"The time runs backwards at the heading {where}. Correct it.", confirm=_IN_ORDER)
    named = attribute is None and not any(c.scored or (c.ticked and len(c.labels) > 1) for c in columns)
    plan.assign(Role.ATTRIBUTE if named else Role.VALUE, *columns)
    down(plan, one_product=True)
    rows, times = (
        np.tile(np.arange(plan.rows), len(columns)),
        np.repeat(headed.to_numpy(), plan.rows),
    )
    if named:
        return Events(
            rows,
            times,
            np.concatenate([np.where(c.filled, c.text, "") for c in columns]),
            np.ones(len(rows)),
            True,
        )
    names = attribute.text if attribute else np.full(plan.rows, "intensity", object)
    return Events(
        rows,
        times,
        np.tile(names, len(columns)),
        np.concatenate([_values(plan, column) for column in columns]),
    )


def _slips(steps: Floats) -> Mask:
    """The steps back among times that are in order. Times in no order are simply sorted."""
    return (steps < 0) & ((steps > 0).sum() >= MOSTLY_FORWARD * ((steps > 0) | (steps < 0)).sum())


def _require_forward(plan: TablePlan, column: Column, times: Floats, attribute: Column | None) -> None:
    """A step back is a slip, or a second tasting."""
    evaluations = plan.groups(Role.CONSUMER, Role.PRODUCT, Role.SESSION)
    orders = [evaluations, combine([evaluations, *filter(None, [attribute])], plan.rows)]
    steps = [pd.Series(times).groupby(each).diff().to_numpy() for each in orders]
    # Rows that go attribute by attribute start again with each.
    step = steps[
        int(attribute is not None and (np.diff(orders[1]) != 0).sum() <= orders[1].max() < plan.rows / 2)
    ]
    step = steps[1] if plan.having(Role.STOP) else step
    if (back := _slips(step)).any():
        plan.notes.require(
            f"The time runs backwards on {plan.table.where(column, back)}. Correct it or, if the product was tasted "
            "again, add a column for the replicate.",
            plan.skipping(column, back),
            confirm=_IN_ORDER,
        )


def _in_order(plan: TablePlan, events: Events) -> tuple[pd.DataFrame, list[str]]:
    """The events of each evaluation by time, counted from any START; and the attributes, which they number."""
    code, typed = pd.factorize(events.attribute)
    spellings: dict[str, str] = {}
    spelt = [spellings.setdefault(fold(text).rstrip("."), text) for text in typed]
    begins, ends = (
        np.array([fold(text).rstrip(".") in words for text in typed])[code] for words in (_BEGINS, _ENDS)
    )
    if not (names := sorted(name for key, name in spellings.items() if key not in ("", *_BEGINS, *_ENDS))):
        raise plan.notes.refusal("No attribute is named. Fill in the column of attributes.")
    evaluation = plan.groups(Role.CONSUMER, Role.PRODUCT, Role.SESSION)[events.row]
    starts = pd.Series(np.where(begins, events.time, np.nan)).groupby(evaluation).transform("min").fillna(0)
    table = {
        "evaluation": evaluation,
        "time": np.maximum(events.time - starts, 0).round(6),
        "row": events.row,
        "attribute": pd.Index(names).get_indexer(pd.Index(spelt))[code],
        "value": events.value,
        "ends": ends,
    }
    return pd.DataFrame(table).dropna(subset="time").sort_values(["evaluation", "time"], kind="stable"), names


def _states(plan: TablePlan, events: Events) -> tuple[Ints, Floats, pd.DataFrame, bool]:
    """For each evaluation and time: a row of the plan, the time, and the values; and whether those are ticks."""
    table, names = _in_order(plan, events)
    at = combine([table["evaluation"].to_numpy(), pd.factorize(table["time"])[0]], len(table))
    check_size(int(at.max()) + 1, len(names), plan.notes.source)
    first, values, said = first_rows(at), np.full((at.max() + 1, len(names)), np.nan), table.assign(at=at)
    ticks = bool(np.isin(table["value"].dropna(), (0, 1)).all())
    if events.replaces:
        values[:], said = 0, said.drop_duplicates("at", keep="last")
    elif not events.spells and not _is_switch(column := plan.having(Role.VALUE)[0]):
        distinct = said.dropna().drop_duplicates(["at", "attribute", "value"])
        twice = np.isin(np.arange(plan.rows), distinct["row"][distinct.duplicated(["at", "attribute"])])
        plan.refuse(
            column, twice, "One tasting has two values at one time", ". Add a column for the replicate."
        )
    said = said[said["attribute"] >= 0]
    values[said["at"], said["attribute"]] = said["value"].fillna(0) if ticks else said["value"]
    values[at[table["ends"]]] = 0
    states = pd.DataFrame(values, columns=names)
    states = states.groupby(table["evaluation"].to_numpy()[first]).ffill().fillna(0) if ticks else states
    return table["row"].to_numpy()[first], table["time"].to_numpy()[first], states, ticks


def measure_of(plan: TablePlan) -> Measure | None:
    """What a table records over time, as it shows when it is read on trial; None for any other table."""
    if plan not in _TRIED:
        _TRIED[plan] = _tried(plan)
    return _TRIED[plan]


def _tried(plan: TablePlan) -> Measure | None:
    person, headed, time = find_assessor(plan), _times_across(plan), _column(plan, Role.TIME, _TIME)
    stated = next((measure for measure, pattern in NAMES.items() if titled(plan, pattern)), None)
    people = (
        person
        or people_in_headings(plan)
        or plan.free("part")
        or any(column.above for column in plan.columns)
    )
    labelled = any(curve_heading(column.heading) == "label" for column in plan.columns)
    if not (len(headed) or time) or not people or labelled or rates_liking(plan):
        return None
    if time and not len(headed) and not stated and not _runs_in_tastings(plan, time):
        return None
    if (
        not stated
        and 0 < len(headed) < FEWEST_POINTS
        and any(len(column.steps) > 2 for column in headed.index)
    ):
        return None
    trial = plan.afresh()
    try:
        events = _events(trial)
        states, ticks = _states(trial, events)[2:]
    except InputError:
        intense = not _attribute(plan) and len(plan.free("intensity", "value", "aspect")) > 0
        return stated or (
            Measure.INTENSITY if intense else Measure.PRESENT if trial.having(Role.STOP) else Measure.DOMINANT
        )
    if not ticks:
        return Measure.INTENSITY if stated or len(set(events.time)) >= FEWEST_POINTS else None
    several = states.sum(axis=1).max() > 1
    return (
        stated
        if stated in (Measure.DOMINANT, Measure.PRESENT)
        else Measure.PRESENT
        if several
        else Measure.DOMINANT
    )


def _runs_in_tastings(plan: TablePlan, time: Column) -> bool:
    """Whether a tasting has several times. A time of day, or the time taken over each answer, has not."""
    keys = [
        *plan.free("consumer", "part", *PRODUCT_KINDS, *SESSION_KINDS),
        *plan.having(Role.CONSUMER, Role.PRODUCT),
    ]
    scores = any(len(column.steps) > 2 for column in plan.free("value", "score", "intensity"))
    scores &= not any(fold(text) in _BEGINS for column in plan.free("attribute") for text in column.labels)
    tastings = combine([*keys, *filter(None, [_attribute(plan) if scores else None])], plan.rows)
    timed = time.scored or len(time_points({text: text for text in time.labels})) == len(time.labels)
    least = 1.5 if _attribute(plan) and not scores else 4  # a few clicks are enough, but not a few readings
    return timed and bool(combine([tastings, time], plan.rows).max() + 1 >= least * (tastings.max() + 1))


def read_temporal(plan: TablePlan, measure: Measure) -> Rated:
    events = _events(plan)
    rows, times, states, ticks = _states(plan, events)
    notes = plan.notes
    limits.check(int(plan.groups(Role.PRODUCT).max()) + 1, limits.TIMED_PRODUCTS, "products", notes.source)
    if measure != Measure.INTENSITY and not ticks:
        raise notes.refusal(
            "These are intensities, and not 1 and 0.",
            notes.remedy("It is time-intensity", kind="time-intensity"),
        )
    if measure == Measure.DOMINANT and (several := states.sum(axis=1).to_numpy() > 1).any():
        raise notes.refusal(
            (
                "In TDS one attribute is dominant at a time, but several are on "
                f"{plan.table.where(plan.columns[0], rows[several])}."
            ),
            notes.remedy("It is TCATA", kind="tcata"),
        )
    if measure != Measure.DOMINANT and events.replaces:
        raise notes.refusal(
            (
                'The clicks say when each attribute starts, and not when it ends. Add a column "Stop", '
                "or one with 1 for on and 0 for off."
            ),
            notes.remedy("It is TDS, in which each click ends the last", kind="tds"),
        )
    if len(distinct := np.unique(times)) < 3:
        raise notes.refusal(
            f"The only times are {listing(f'{each:g}' for each in distinct)}. A curve needs three or more."
        )
    timed = plan.having(Role.TIME, Role.STOP, Role.ATTRIBUTE, Role.VALUE)
    plan.spent.append(plan.columns[0].rows)
    plan.reshape(rows, without=timed)
    plan.derive(Role.TIME, "Seconds", [f"{each:g}" for each in distinct], np.searchsorted(distinct, times))
    own = {Question(name, measure, Evidence.LAYOUT): states[name].to_numpy() for name in states.columns}
    return with_answers(plan, {Question("time", Measure.TIME, Evidence.LAYOUT): times} | own)
