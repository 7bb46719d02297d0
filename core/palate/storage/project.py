"""Everything that a user has of one study: the data, the settings, and the results so far."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from palate.analysis import Analysis
from palate.errors import InputError
from palate.findings.choices import Choices, Trial, applicable
from palate.findings.phrasing import in_words
from palate.findings.subject import Subject, Untasted
from palate.insights.comparison.cross_validation import Comparison
from palate.insights.difference.statistics import DifferenceTest
from palate.insights.groups.names import NamedGroups, still_true
from palate.intervals.kept import KeptCurves
from palate.kinds.registry import kind_of
from palate.models.fitted import Fitted, Setup
from palate.models.settings import Settings
from palate.planning.servings import MOST_PRODUCTS, MOST_SERVINGS, ServingPlan, serving_plan, typed_products
from palate.progress import Progress, silent
from palate.reading.files.grid import Source
from palate.storage.batch import Batch
from palate.study.study import Study


@dataclass(frozen=True, eq=False)
class LostNames:
    """Groups whose names fitted none of a later analysis of this aspect, and the notice that said so."""

    aspect: str
    groups: NamedGroups
    notice: str


@dataclass(frozen=True, eq=False)
class Project:
    """A study with its settings, results and choices.

    Attributes:
        aspect: the one being looked at; None for the study's default.
        analyses: by aspect. One made from other data or settings is out of date.
        comparisons: of models, by aspect and protocol.
        batches: the files that the study was read from; none if it came without them.
        candidates: products that nobody has tasted, by their descriptors.
        template: the user's PowerPoint file, whose look the deck takes.
        earlier_groups: by aspect, those of results for earlier data, whose names the next fit takes over.
        lost_names: of groups that a refit of this data broke up. They come back if a later fit has those groups.
        before_exclusions: the choices when the exclusions were made. A page may since have dropped what they left out.
        notices: what no longer applies after a change, until the user has seen it.
        wave: new people, or a later wave, to be typed into the groups.
    """

    study: Study
    settings: Settings = field(default_factory=Settings)
    aspect: str | None = None
    analyses: dict[str, Analysis] = field(default_factory=dict)
    comparisons: tuple[Comparison, ...] = ()
    choices: Choices = field(default_factory=Choices)
    batches: tuple[Batch, ...] = ()
    what_if: Trial = field(default_factory=Trial)
    candidates: pd.DataFrame | None = None
    template: Source | None = None
    earlier_groups: dict[str, NamedGroups] = field(default_factory=dict)
    lost_names: tuple[LostNames, ...] = ()
    before_exclusions: Choices | None = None
    notices: tuple[str, ...] = ()
    wave: Study | None = None

    @property
    def kept(self) -> Study:
        """The study less its exclusions: what every result is drawn from."""
        return Setup(self.study, self.study.aspect(self.aspect), self.settings).study

    def subject(self, fitted: Fitted | None = None, aspect: str | None = None) -> Subject:
        """What its findings are drawn from, with these results or none, and with the choices that still apply."""
        study = fitted.study if fitted else self.kept
        aspect = fitted.aspect if fitted else self.study.aspect(aspect or self.aspect)
        choices = applicable(self.choices, study, fitted)[0]
        untasted = Untasted(self.what_if, self.candidates)
        return Subject(study, aspect, fitted, choices, self.comparisons, untasted, self.wave)

    def noting(self, *notices: str) -> "Project":
        return replace(self, notices=tuple(dict.fromkeys([*self.notices, *notices])))

    def is_as(self, other: "Project") -> bool:
        """Whether nothing differs, so that there is nothing to save."""
        if self.candidates is not other.candidates or self.comparisons is not other.comparisons:
            return False
        return vars(self) == vars(other)  # tables that are the very same are not compared

    def named(self, name: str) -> "Project":
        return self.describing(replace(self.study, name=name))

    def describing(self, study: Study) -> "Project":
        """Take the same data under another name, warnings, roles or designed factors. Its results stay current."""
        analyses = {
            aspect: replace(each, source=study) if each.source is self.study else each
            for aspect, each in self.analyses.items()
        }
        return replace(self, study=study, analyses=analyses)

    def holding(self, analysis: Analysis) -> "Project":
        """A recipe for one group follows that group when it is renamed."""
        earlier, choices = self.analyses.get(analysis.aspect), self.choices
        if earlier and earlier.suite is analysis.suite:
            renamed = dict(zip(earlier.grouped.names, analysis.grouped.names, strict=True))
            if choices.brief.group in renamed:
                choices = replace(choices, brief=replace(choices.brief, group=renamed[choices.brief.group]))
        return replace(
            self,
            analyses=self.analyses | {analysis.aspect: analysis},
            choices=choices,
            notices=still_true(self.notices, analysis),
        )

    def is_current(self, analysis: Fitted) -> bool:
        return analysis.source is self.study and analysis.settings == self.settings

    def analysis(self, aspect: str | None = None) -> Analysis:
        """The current results for an aspect."""
        aspect = self.study.aspect(aspect or self.aspect)
        if aspect not in self.analyses:
            if reason := kind_of(self.study, aspect).no_tastes:
                raise InputError(f"{reason} See its report instead.")
            raise InputError(f'This study holds no results for "{aspect}". Analyse it, and save it again.')
        if not self.is_current(self.analyses[aspect]):
            raise InputError(
                f'The results for "{aspect}" are out of date, as the settings changed. Analyse it, and save '
                "it again."
            )
        return self.analyses[aspect]


@dataclass(frozen=True)
class PlanRequest:
    """The fields of the Plan page: `products` as typed, and `each` the servings per session."""

    products: str = "6"
    consumers: int = 60
    each: int | None = None
    sessions: int = 1
    seed: int = 0

    def planned(self, progress: Progress = silent) -> ServingPlan:
        products = typed_products(self.products)
        return serving_plan(products, self.consumers, self.each, self.sessions, self.seed, progress)


@dataclass(frozen=True, eq=False)
class KeptPlan:
    """The fields of a `ServingPlan`, less the empty column of liking, what was asked for, and the standard."""

    request: PlanRequest
    products: tuple[str, ...]
    servings: pd.DataFrame
    amounts: pd.DataFrame | None = None
    must: tuple[str, ...] = ()

    @classmethod
    def of(cls, request: PlanRequest, plan: ServingPlan) -> "KeptPlan":
        return cls(request, tuple(plan.products), plan.servings.drop(columns="liking"), plan.amounts)

    @cached_property
    def plan(self) -> ServingPlan:
        return ServingPlan(list(self.products), self.servings.assign(liking=np.nan), self.amounts)

    def check(self) -> None:
        """Raises an error if what a file holds is no plan."""
        served, places = self.servings, self.servings["position"]
        named = {*served["product"], *([] if self.amounts is None else self.amounts.index)}
        if (
            list(served) != ["consumer", "session", "position", "product", "code"]
            or not len(set(self.products)) == len(self.products) <= MOST_PRODUCTS
            or not named <= set(self.products)
            or not 1 <= places.min() <= places.max() <= MOST_SERVINGS
        ):
            raise ValueError("the serving plan is damaged")


@dataclass(frozen=True)
class Work:
    """What one study file holds: a project, the work of the Curves page, a serving plan, difference tests."""

    project: Project | None = None
    curves: KeptCurves | None = None
    plan: KeptPlan | None = None
    differences: tuple[DifferenceTest, ...] = ()

    @property
    def name(self) -> str:
        return (
            self.project.study.name
            if self.project
            else name_without_study(self.curves, self.plan, self.differences)
        )

    def named(self, name: str) -> "Work":
        return replace(self, project=self.project and self.project.named(name))


def name_without_study(curves: object, plan: object, difference: object) -> str:
    """What work is called that holds no ratings. Each argument is empty where it lacks that too."""
    parts = {"curves": curves, "serving plan": plan, "difference test": difference}
    return in_words(name for name, part in parts.items() if part).capitalize() or "Curves"
