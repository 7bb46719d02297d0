"""What pages do to the project: take in a study, change settings, and fit in the background."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from palate.analysis import Analysis, analyze
from palate.models.settings import Settings
from palate.progress import Progress, part
from palate.storage import Project
from palate.study.exclusions import Exclusions
from palate.study.simulator import DEMOS, simulate
from palate.study.study import Study
from ui.state import jobs
from ui.state.workspace import current

ANALYSIS = "analysis"
COMPARISON = "comparison"


def open_project(project: Project) -> None:
    """Replace everything, as on opening a saved study."""
    jobs.cancel(ANALYSIS)
    jobs.cancel(COMPARISON)
    current().replace_project(project)


def use_study(study: Study) -> None:
    """New or corrected data. Results for the old data stay, marked as out of date, until the next fit."""
    old = current().project
    if old is None:
        open_project(Project(study))
        return
    settings = replace(old.settings, exclusions=Exclusions()) if study.name == old.study.name else Settings()
    open_project(Project(study, settings, analyses=old.analyses))


def open_demo(name: str) -> None:
    """One of the simulator's `DEMOS`, with every aspect fitted."""
    study = simulate(**DEMOS[name]).study
    open_project(Project(study))
    current().kept["tour"] = True
    fit(study.aspects)


def fit(aspects: Sequence[str] = (), settings: Settings | None = None) -> None:
    """Analyse the aspects, by default the one being looked at. New `settings` put older results out of date."""
    workspace = current()
    if settings is not None:
        workspace.update(lambda project: replace(project, settings=settings))
    if (project := workspace.project) is None:
        return
    study, chosen = project.study, project.settings
    wanted = list(aspects) or [study.aspect(project.aspect)]

    def work(progress: Progress) -> None:
        for number, aspect in enumerate(wanted):
            share = part(progress, number / len(wanted), (number + 1) / len(wanted))
            analysis = analyze(study, aspect, chosen, progress=share)
            share(1, "Finishing")  # a fit that was cancelled at the last moment is not kept
            workspace.update(partial(_keeping, analysis))

    jobs.start(ANALYSIS, work)


def _keeping(analysis: Analysis, project: Project) -> Project:
    return project.holding(analysis) if project.is_current(analysis) else project
