"""What pages do to the project: open a demo, change settings, and fit in the background."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from palate.analysis import Analysis, analyze
from palate.kinds.registry import demo_of, kind_of
from palate.models.settings import Settings
from palate.progress import Progress, part
from palate.storage import Project, Work
from palate.storage.batch import same_data
from palate.storage.revision import with_results, with_settings
from palate.study.demos import DEMOS
from ui.state import jobs, studies, tab
from ui.state.registry import current

ANALYSIS = "analysis"
COMPARISON = "comparison"
OTHER_WAY = "other way"
FIRST_DEMO = next(iter(DEMOS))
TOURED = "beef"
"""The tour is written for the demos whose keys start so."""


def stop_if_outdated(earlier: Project) -> None:
    """Cancel the work on an earlier state of the project, if the data has changed since."""
    if (project := current().project) and not same_data(project.study, earlier.study):
        jobs.cancel(ANALYSIS)
        jobs.cancel(COMPARISON)
        jobs.cancel(OTHER_WAY)


def open_demo(name: str) -> None:
    """A demo, as a new study. The tour needs every aspect fitted."""
    study = DEMOS[name].make() if name in DEMOS else demo_of(name)
    studies.open_as_new(Work(Project(study)))
    current().kept["tour"] = name.startswith(TOURED)
    fit(study.aspects if name.startswith(TOURED) else ())


def fit(aspects: Sequence[str] = (), settings: Settings | None = None) -> None:
    """Analyse the aspects, by default the one being looked at. New `settings` put older results out of date."""
    workspace = current()
    if settings is not None:
        workspace.update(lambda project: with_settings(project, settings))
    if (project := workspace.project) is None or tab.is_behind(workspace.token, workspace.edits):
        return
    study, chosen = project.study, project.settings
    wanted = list(aspects) or [study.aspect(project.aspect)]

    def work(progress: Progress) -> None:
        for number, aspect in enumerate(wanted):
            if not kind_of(project.kept, aspect).needs_fit:
                continue
            share = part(progress, number / len(wanted), (number + 1) / len(wanted))
            held, spare = project.analyses.get(aspect), workspace.kept.get(f"{OTHER_WAY} {aspect}")
            if held and held.source is study and replace(held.settings, segments=chosen.segments) == chosen:
                analysis = held.regrouped(chosen.segments)
            elif spare and project.is_current(spare):
                analysis = spare
            else:
                analysis = analyze(study, aspect, chosen, progress=share)
            if held and held.settings.is_as_published != chosen.is_as_published:
                workspace.kept[f"{OTHER_WAY} {aspect}"] = held
            share(1, "Finishing")  # a fit that was cancelled at the last moment is not kept
            workspace.update(partial(with_results, analysis=analysis))

    jobs.start(ANALYSIS, work)


def other_way(analysis: Analysis) -> Analysis | None:
    """The same people and data in the other of the two ways, if that was worked out. It is not saved."""
    other: Analysis | None = current().kept.get(f"{OTHER_WAY} {analysis.aspect}")
    if other is None or other.study is not analysis.study or other.settings.seed != analysis.settings.seed:
        return None
    return other if other.settings.is_as_published != analysis.settings.is_as_published else None


def fit_other_way() -> None:
    workspace = current()
    if (project := workspace.project) is None:
        return
    aspect = project.study.aspect(project.aspect)
    settings = project.settings.as_published(not project.settings.is_as_published)

    def work(progress: Progress) -> None:
        workspace.kept[f"{OTHER_WAY} {aspect}"] = analyze(project.study, aspect, settings, progress=progress)

    jobs.start(OTHER_WAY, work)
