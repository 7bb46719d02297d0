"""Everything that a user has of one study: the data, the settings, and the results so far."""

from dataclasses import dataclass, field, replace

from palate.analysis import Analysis
from palate.errors import InputError
from palate.insights.choices import Choices
from palate.insights.comparison.cross_validation import Comparison
from palate.models.settings import Settings
from palate.study.study import Study


@dataclass(frozen=True, eq=False)
class Project:
    """A study with its settings, results and choices.

    Attributes:
        aspect: the one being looked at; None for the study's default.
        analyses: by aspect. One made from other data or settings is out of date.
        comparisons: of models, by aspect and protocol.
    """

    study: Study
    settings: Settings = field(default_factory=Settings)
    aspect: str | None = None
    analyses: dict[str, Analysis] = field(default_factory=dict)
    comparisons: tuple[Comparison, ...] = ()
    choices: Choices = field(default_factory=Choices)

    def holding(self, analysis: Analysis) -> "Project":
        return replace(self, analyses=self.analyses | {analysis.aspect: analysis})

    def is_current(self, analysis: Analysis) -> bool:
        return analysis.source is self.study and analysis.settings == self.settings

    def analysis(self, aspect: str | None = None) -> Analysis:
        """The current results for an aspect."""
        aspect = self.study.aspect(aspect or self.aspect)
        if aspect not in self.analyses:
            raise InputError(f'This study holds no results for "{aspect}". Analyse it, and save it again.')
        if not self.is_current(self.analyses[aspect]):
            raise InputError(
                f'The results for "{aspect}" are out of date, as the settings changed. Analyse it, and save '
                "it again."
            )
        return self.analyses[aspect]
