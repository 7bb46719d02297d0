"""How would products that nobody tasted be liked? The study's prototypes, a changed product, and candidates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from palate import limits
from palate.charts.shapes import Bars, Series, group_colours, room_for
from palate.errors import InputError
from palate.findings.finding import Finding, Lacking, needs
from palate.findings.phrasing import named
from palate.findings.subject import Subject
from palate.insights.launch.posterior_markets import Plausible
from palate.insights.launch.prediction import (
    NOTICEABLE,
    Gain,
    Prediction,
    gap,
    method_note,
    probability_words,
    score,
    smoothing,
)
from palate.insights.launch.untasted import Forecaster
from palate.insights.launch.what_if.outlook import (
    AS_IT_IS,
    GAIN,
    LIKING,
    LIKING_HIGH,
    LIKING_LOW,
    MOST_BASES,
    MOST_CANDIDATES,
    PROBABILITY,
    SHARE,
    WHAT_IF,
    Outlook,
    adjustable,
    basis_of_change,
    changed,
    checked_candidates,
    extrapolations,
    forecasters_of,
    outlook_of,
    prototypes,
    usual_rivals,
)
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW

MOST_CHANGES, MOST_CAUTIONS = 3, 2


def rivals_of(subject: Subject) -> tuple[str, ...]:
    """The products that a prediction is set against: the user's choice, or else `usual_rivals`."""
    chosen = subject.untasted.trial.rivals or ()
    kept = tuple(name for name in chosen if name in subject.study.products.index)
    return kept or usual_rivals(subject.study, subject.aspect)


def has_prototypes(subject: Subject) -> bool:
    return not prototypes(subject.study, subject.aspect).empty


def prototypes_outlook(subject: Subject) -> Outlook:
    untasted = prototypes(subject.study, subject.aspect).head(MOST_CANDIDATES)
    needs(
        len(untasted), "A prototype is a product that your tables describe, but that nobody tasted.", "data"
    )
    return rank_candidates(Plausible.of(subject.analysis), untasted, rivals_of(subject), "prototype")


def change_outlook(subject: Subject) -> Outlook:
    trial = subject.untasted.trial
    if trial.base is None:
        raise Lacking("Choose a product to change, under What if.", "launch")
    variant = changed(subject.analysis, trial.base, trial.numbers | trial.levels, trial.together)
    return what_if(Plausible.of(subject.analysis), trial.base, variant, rivals_of(subject))


def candidates_outlook(subject: Subject) -> Outlook:
    if (table := subject.untasted.candidates) is None:
        raise Lacking("Upload a table of products that nobody has tasted, and Palate predicts their liking.")
    return rank_candidates(Plausible.of(subject.analysis), table, rivals_of(subject))


def untasted_prototypes(subject: Subject) -> Finding:
    return _finding("Prototypes", prototypes_outlook, subject)


def changed_product(subject: Subject, _: None = None) -> Finding:
    return _finding("What if", change_outlook, subject)


def candidates(subject: Subject) -> Finding:
    return _finding("Untasted candidates", candidates_outlook, subject)


def if_changed(subject: Subject) -> list[None]:
    """One section in a report where the user moved anything, and otherwise none."""
    return [None] if subject.untasted.trial.numbers or subject.untasted.trial.levels else []


def _finding(topic: str, work: Callable[[Subject], Outlook], subject: Subject) -> Finding:
    try:
        outlook = subject.memo(work, subject)
    except InputError as error:
        raise Lacking(str(error)) from error
    table = outlook.table.rename(columns={LOW: f"First choice, {LOW}", HIGH: f"First choice, {HIGH}"})
    liking = [] if subject.study.ranked else [LIKING, LIKING_LOW, LIKING_HIGH]
    market = table[table["Group"] == WHOLE_MARKET].set_index("Product")
    market = market[[*liking, GAIN, PROBABILITY, "Rank", SHARE]].rename(
        columns={LIKING_LOW: LOW, LIKING_HIGH: HIGH}
    )
    return Finding(
        topic,
        outlook.finding,
        outlook.points,
        outlook.notes,
        sketch=outlook_bars(outlook, subject.analysis.names),
        tables={topic: market.round({SHARE: 0})},
        cautions=outlook.cautions,
        details={
            f"{topic}, in detail": table.drop(columns=[] if liking else [LIKING, LIKING_LOW, LIKING_HIGH])
        },
    )


def _change(prediction: Prediction, gain: Gain, base: str, moved: bool) -> str:
    if not moved:
        figure = score(prediction, base)
        told = figure.replace(" ", "s ", 1) if prediction.twin else f"is predicted to {figure}"
        return f"As it is, {named(base)} {told}."
    if prediction.blind:
        return f"The ratings say nothing about {named(base)} after so large a change."
    return (
        f"After the change, {named(base)} would {score(prediction, base)}, "
        f"{gap(prediction.liking, gain, 'its present form')}."
    )


def _change_points(
    prediction: Prediction, base: str, changes: pd.Series, control: str | None, twin: str | None
) -> list[str]:
    """`twin` is the tasted product that the change makes it."""
    if changes.empty or prediction.blind:
        return []
    values = [f"{name} to {_value(value)}" for name, value in changes.items()]
    what = f"Changed: {named(values, MOST_CHANGES)}."
    same = [f"It then has the same description as {named(twin)}."] if twin and twin != base else []
    return [what, *same, *_against(prediction, control, base, twin)]


def _value(value: float | str) -> str:
    return (
        value if isinstance(value, str) else np.format_float_positional(value, 3, fractional=False, trim="-")
    )


def _best(predictions: Mapping[str, Prediction], noun: str) -> str:
    """The predictions come best first, and the `blind` ones last."""
    name, first = next(iter(predictions.items()))
    if first.blind:
        return f"The ratings say nothing about {named(predictions)}, far outside what was tasted."
    if len(predictions) == 1:
        return f"{named(name, opening=True)} is predicted to {score(first)}."
    return f"{named(name, opening=True)} looks the best {noun}: it is predicted to {score(first)}."


def _best_points(predictions: Mapping[str, Prediction], control: str | None) -> list[str]:
    first = next(iter(predictions.values()))
    return [] if first.blind else _against(first, control)


def _against(
    prediction: Prediction, control: str | None, base: str | None = None, twin: str | None = None
) -> list[str]:
    """How it stands against the league's leader and the control, and which of their figures were smoothed."""
    liking, sentences = prediction.liking, list[str]()
    if prediction.twin and prediction.twin != base:
        sentences.append(f"It has the same description as {named(prediction.twin)}, and so its figures.")
    roles = {liking.leader: "the leader"} | ({control: "the control"} if control in liking.products else {})
    for name, role in roles.items():
        gain = prediction.gain(str(name))
        if name != prediction.twin and not np.isnan(gain.probability):
            odds = probability_words(gain.probability)
            sentences.append(
                f"Its chance of beating {named(gain.over)}, {role}, is {odds}."
                if name == base
                else f"It would be {gap(liking, gain, f'{named(gain.over)}, {role}')}, and its chance of beating "
                f"that is {odds}."
            )
    return sentences + smoothing(prediction, *filter(None, [base, twin, *roles]))


def _extrapolated(reasons: pd.Series, predictions: Sequence[Prediction]) -> list[str]:
    """`reasons` are by product, and empty for one that lies among the tasted."""
    blind = np.array([each.blind for each in predictions])
    beyond, sentences = reasons[(reasons != "") & ~blind], []
    if len(beyond) > MOST_CAUTIONS:
        sentences.append(
            f"{named(beyond.index, opening=True)} are extrapolations. Taste one before you rely on it."
        )
    else:
        sentences += [
            f"{named(str(name), opening=True)} is an extrapolation: {why}. Taste it before you rely on it."
            for name, why in beyond.items()
        ]
    sentences += [
        f"{named(str(name), opening=True)} is far {why}, so its interval is the whole scale. Check the values."
        for name, why in reasons[blind & (reasons != "")].head(MOST_CAUTIONS).items()
    ]
    return sentences


def _notes(outlook: Outlook, plausible: Plausible, rivals: Sequence[str]) -> list[str]:
    return [
        method_note(*outlook.predictions.values()),
        f"First choice is the share of people who would pick it over {named(rivals)}.",
        *plausible.note(),
    ]


def outlook_bars(outlook: Outlook, groups: list[str]) -> Bars:
    """Each product's mean liking, or for ranks its rank, for the market and each group."""
    liking, colours = next(iter(outlook.predictions.values())).liking, group_colours(groups)
    columns = ["Rank", "Best rank", "Worst rank"] if liking.ranked else [LIKING, LIKING_LOW, LIKING_HIGH]
    names, series = list(outlook.predictions)[: room_for(outlook.table["Group"].nunique())], []
    for group, rows in outlook.table.groupby("Group", sort=False):
        own = rows.set_index("Product").reindex(names)
        solid = own["Extrapolation"].eq(False).tolist()
        series.append(Series(str(group), colours[str(group)], own[columns].to_numpy(float), solid))
    if liking.ranked:
        return Bars(names, series, "Rank (1 is best)", "Pale bars are extrapolations.", 1)
    level, start = float(liking.means[liking.leader]), f"the leader, {named(liking.leader)}"
    new = next((each for each in outlook.predictions.values() if not each.twin), None)
    if new and abs((smoothed := new.smoothed(liking.leader)) - level) > NOTICEABLE * liking.spread:
        level, start = smoothed, f"{start}, as the prediction smooths it"
    key = f"Bars start at {start}. Pale ones are extrapolations."
    return Bars(names, series, "Mean liking", key, round(level, 2))


def what_if(plausible: Plausible, base: str, variant: pd.DataFrame, rivals: Sequence[str]) -> Outlook:
    """Set a product as it is beside a changed form of it.

    Args:
        variant: the row that `changed` gives.
        rivals: the products that first choices are counted against.
    """
    fitted = plausible.fitted
    forecaster, before = Forecaster.of(fitted.study, fitted.aspect), adjustable(fitted).T[base]
    after = variant.iloc[0].reindex(before.index)
    moved = list(before.index[(before != after) & after.notna()])
    basis = basis_of_change(forecaster, moved) if moved else forecaster.basis(before)

    def both_forms(each: Forecaster) -> list[Prediction]:
        """After a change, both are read off the surface, so that their difference is the change's alone."""
        if not moved:
            return [each.of_study(base)] * 2
        new = each.predict(after, basis, base, smooth=True)
        return [new.beside(base) if base in each.liking.products else each.of_study(base), new]

    predictions = {group: both_forms(each) for group, each in forecasters_of(plausible).items()}
    # People's own tastes are for attributes, so these must show what a designed factor does to them.
    by_design = moved and basis == forecaster.design
    felt = forecaster.followed(before, after[moved], forecaster.attributes) if by_design else after
    both = pd.DataFrame([before.to_dict(), felt.to_dict()], [AS_IT_IS, WHAT_IF])
    reasons = pd.Series(["", forecaster.extrapolation(after, basis) if moved else ""], both.index)
    outlook = outlook_of(plausible, both, predictions, reasons, rivals, base)
    now, then = predictions[WHOLE_MARKET]
    gain = then.gain(base) if base in then.tasted else Gain.of(then.draws - now.draws, base)
    numbers = forecaster.tasted[moved].select_dtypes("number")
    steps = (
        (after[numbers.columns].astype(float) - before[numbers.columns].astype(float)) / numbers.std()
    ).abs()
    twin = forecaster.predict(after, basis, base).twin if moved else None
    longest = steps.reindex(moved).astype(float).sort_values(ascending=False, na_position="first").index
    return replace(
        outlook,
        finding=_change(then, gain, base, bool(moved)),
        points=_change_points(then, base, after[longest], fitted.study.roles.control, twin),
        cautions=_extrapolated(reasons[1:].set_axis(["This"]), [then]),
        notes=_notes(outlook, plausible, rivals),
    )


def rank_candidates(
    plausible: Plausible, candidates: pd.DataFrame, rivals: Sequence[str], noun: str = "candidate"
) -> Outlook:
    """Predict each candidate from the columns that it has, the best liked first.

    Args:
        candidates: indexed by product, with columns named as the study's are.
        rivals: the products that first choices are counted against.
        noun: what the sentences call one of them.
    """
    fitted = plausible.fitted
    given, forecasters = checked_candidates(candidates, adjustable(fitted)), forecasters_of(plausible)
    rows = [row for _, row in given.iterrows()]
    bases = {forecasters[WHOLE_MARKET].basis(row) for row in rows}
    limits.check(len(bases), MOST_BASES, "different sets of filled columns", f"The table of {noun}s")
    market = [forecasters[WHOLE_MARKET].predict(row) for row in rows]
    order = sorted(range(len(rows)), key=lambda at: (market[at].blind, -market[at].rating))
    predictions = {
        group: [market[at] if group == WHOLE_MARKET else each.predict(rows[at]) for at in order]
        for group, each in forecasters.items()
    }
    given = given.iloc[order]
    reasons = extrapolations(fitted, given)
    outlook = outlook_of(plausible, given, predictions, reasons, rivals)
    found = outlook.predictions
    return replace(
        outlook,
        finding=_best(found, noun),
        points=_best_points(found, fitted.study.roles.control),
        cautions=_extrapolated(reasons, list(found.values())),
        notes=_notes(outlook, plausible, rivals),
        places=outlook.places[[not each.blind for each in found.values()]],
    )
