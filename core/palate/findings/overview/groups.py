"""Who likes what?"""

from palate.findings.finding import said
from palate.findings.overview.answer import WHO, Answer, _grade
from palate.findings.subject import Subject
from palate.findings.tastes import glance
from palate.insights.tastes import axes, verdict
from palate.insights.tastes.portraits import RECURS, groups_sentence


def who_likes_what(subject: Subject) -> Answer:
    analysis = subject.analysis
    if analysis.n_segments == 1:
        leading = subject.once(axes.leading_axes, analysis)
        how = said(axes.axes_sentence(leading) if leading else None)
        why = said(verdict.why_no_groups(analysis) if analysis.evidence.tastes_differ else None)
        trust = _grade(analysis.verdict == "continuum", analysis.verdict == "one_market")
        return Answer(WHO, verdict.headline(analysis), trust, "segments", [*how, *why])
    lines = [
        f"{name}, {share:.0f}%: {favourites}." + (f" They are {who.split('; ')[0]}." if who else "")
        for name, _, share, favourites, _, who in glance(subject).itertuples(index=False)
    ]
    gain = verdict.groups_gain(analysis)
    predicts = analysis.groups_are_real and gain.percent > gain.margin / 2
    recurs = analysis.segmentation.stability.mean() >= RECURS
    backed = analysis.evidence.count == analysis.n_segments and analysis.settings.method == "pooled"
    loose = "Tastes do differ, but another panel might be cut in other places."
    points = [*lines, *said(loose if analysis.groups_are_real and not (recurs or backed) else None)]
    return Answer(WHO, groups_sentence(analysis), _grade(backed, predicts and recurs), "segments", points)
