"""What do the designed factors do?"""

from palate.charts.part_worths import worth_bars
from palate.errors import InputError
from palate.findings.finding import Finding, Lacking
from palate.findings.subject import Subject
from palate.insights.drivers.part_worths import WORTH, Conjoint, conjoint

NO_DESIGN = (
    "No columns of the products cross each other as in a designed experiment. If you set some on purpose, such "
    "as the sugar level or the label, mark them as designed."
)


def conjoint_of(subject: Subject) -> Conjoint:
    """Fit the part-worths of the designed factors: the market's and, once there is a fit, each group's."""
    study = subject.study
    groups = subject.analysis.membership if subject.fitted else None
    try:
        design = subject.once(conjoint, study, subject.aspect, None, groups)
    except InputError as error:
        raise Lacking(str(error)) from error
    if design is None and not study.description.shape[1]:
        raise Lacking("Design factors, such as the sugar level or the label, need a products table.", "data")
    if design is None:
        raise Lacking(NO_DESIGN if study.stated_factors is None else "No factor is marked as designed.")
    return design


def designed_factors(subject: Subject) -> Finding:
    design = conjoint_of(subject)
    drawn = design.worths[WORTH].notna().any()
    tables = {
        "Importance": design.importance,
        "Part-worths": design.worths,
        "Tests of the factors": design.tests,
    }
    return Finding(
        "Design factors (conjoint)",
        design.finding,
        design.points,
        design.notes,
        None,
        worth_bars(design) if drawn else None,
        {name: table.dropna(axis=1, how="all") for name, table in tables.items() if len(table)},
        cautions=design.cautions,
    )
