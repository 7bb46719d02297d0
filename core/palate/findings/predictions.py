"""How would products that nobody tasted be liked? The study's prototypes, a changed product, and candidates."""

from collections.abc import Callable

from palate.charts.predictions import outlook_bars
from palate.errors import InputError
from palate.findings.finding import Finding, Lacking, needs
from palate.findings.subject import Subject
from palate.insights.launch import what_if
from palate.insights.launch.posterior_markets import Plausible
from palate.insights.launch.what_if import GAIN, LIKING, LIKING_HIGH, LIKING_LOW, PROBABILITY, SHARE, Outlook
from palate.models.segmentation import WHOLE_MARKET
from palate.stats.significance import HIGH, LOW


def rivals_of(subject: Subject) -> tuple[str, ...]:
    """The products that a prediction is set against: the user's choice, or else `usual_rivals`."""
    chosen = subject.untasted.trial.rivals or ()
    kept = tuple(name for name in chosen if name in subject.study.products.index)
    return kept or what_if.usual_rivals(subject.study, subject.aspect)


def has_prototypes(subject: Subject) -> bool:
    return not what_if.prototypes(subject.study, subject.aspect).empty


def prototypes_outlook(subject: Subject) -> Outlook:
    untasted = what_if.prototypes(subject.study, subject.aspect).head(what_if.MOST_CANDIDATES)
    needs(
        len(untasted), "A prototype is a product that your tables describe, but that nobody tasted.", "data"
    )
    return what_if.rank_candidates(_plausible(subject), untasted, rivals_of(subject), "prototype")


def change_outlook(subject: Subject) -> Outlook:
    trial = subject.untasted.trial
    if trial.base is None:
        raise Lacking("Choose a product to change, under What if.", "launch")
    variant = what_if.changed(subject.analysis, trial.base, trial.numbers | trial.levels, trial.together)
    return what_if.what_if(_plausible(subject), trial.base, variant, rivals_of(subject))


def candidates_outlook(subject: Subject) -> Outlook:
    if (table := subject.untasted.candidates) is None:
        raise Lacking("Upload a table of products that nobody has tasted, and Palate predicts their liking.")
    return what_if.rank_candidates(_plausible(subject), table, rivals_of(subject))


def prototypes(subject: Subject) -> Finding:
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
        outlook = subject.once(work, subject)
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


def _plausible(subject: Subject) -> Plausible:
    return subject.once(Plausible.of, subject.analysis)
