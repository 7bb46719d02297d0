"""How well do the models predict?"""

from functools import partial

from palate.charts.comparison import comparison_chart, error_bars
from palate.findings.finding import Finding
from palate.findings.panel import check_of
from palate.findings.subject import Subject
from palate.insights.cautions import held_out_note
from palate.insights.comparison.comparison_words import prediction_sentence
from palate.insights.comparison.cross_validation import HEADINGS, HONEST, Comparison
from palate.insights.comparison.prediction_error import error_table


def trust(subject: Subject) -> Finding:
    analysis = subject.analysis
    errors = error_table(analysis)
    return Finding(
        "How far to trust it",
        prediction_sentence(analysis),
        [check_of(subject).finding],
        [held_out_note(analysis)],
        None,
        error_bars(errors) if len(errors) else None,
        {"Prediction errors": errors} if len(errors) else {},
    )


def compared_models(subject: Subject, comparison: Comparison) -> Finding:
    honest = comparison.protocol == HONEST
    return Finding(
        "Models",
        comparison.finding,
        cautions=() if honest else comparison.notes,
        notes=[
            "Whiskers are 95% intervals, and the dotted line is guessing.",
            *(comparison.notes if honest else ()),
        ],
        figure=partial(comparison_chart, comparison),
        tables={
            f"Models, {comparison.protocol}": comparison.table.sort_values(["test", "error"], kind="stable")[
                list(HEADINGS)
            ].rename(columns=HEADINGS)
        },
    )


def current_comparisons(subject: Subject) -> list[Comparison]:
    current = (subject.aspect, subject.analysis.settings)
    return [each for each in subject.comparisons if (each.aspect, each.settings) == current]
