"""The uploads and their corrections, as the Data page changes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from palate.errors import InputError
from palate.kinds.registry import named
from palate.reading.corrections import Corrections, option_name
from palate.reading.files.grid import Source
from palate.reading.notes import Note, Refusal, Remedy
from palate.reading.study.reading import Reading
from palate.storage import Project
from palate.storage.batch import Batch, same_data
from palate.storage.forms import Forms, form_of
from palate.storage.later_sessions import study_of, under_first
from palate.storage.revision import with_data
from palate.study.questionnaire import Question
from palate.study.study import Study
from ui.state import fitting, hosting, jobs, studies, tab
from ui.state.registry import current

KEY = "import"
_REVISIONS = count()
_OF_BATCH = ("same_people", "same_scale")
LAST_TIME = (
    "The last file with these headings had its scale turned, or its ranks explained. Does this one run "
    "the same way?"
)


@dataclass(eq=False)
class Import:
    """The files in hand. They become the study's, and are saved, once they can be read.

    Attributes:
        number: of the batch whose files and corrections the page shows.
        fault: why the batches are not the study's.
        question: what stops a later session from joining, or a file from being read as the last of its form was,
            with the number of its batch.
        outdated: the files of a saved study are now read otherwise than when it was saved.
        recalled: the corrections that were taken over from the last file of this form.
        revision: part of each control's key, so that after any change they all show the new reading.
    """

    batches: list[Batch]
    number: int = 0
    fault: str | None = None
    question: tuple[int, Note] | None = None
    outdated: bool = False
    revision: int = field(default_factory=_REVISIONS.__next__)
    recalled: tuple[str, ...] = ()
    _forms: dict[Source, str | None] = field(default_factory=dict)
    _unconfirmed: dict[Source, dict[str, Any]] = field(default_factory=dict)
    _last_change: tuple[Project, Project] | None = None
    _notices: list[str] = field(default_factory=list)

    @property
    def batch(self) -> Batch:
        return self.batches[self.number]

    @property
    def sources(self) -> dict[str, Source]:
        """The files that were uploaded."""
        return {
            table: each for table, each in self.batch.sources.items() if table not in self.batch.rewritten
        }

    @property
    def corrections(self) -> Corrections:
        return self.batch.corrections

    @property
    def reading(self) -> Reading | None:
        return self.batch.reading if self.batch.sources else None

    @property
    def before(self) -> Project | None:
        """The project before a file was replaced or removed, while going back to it would undo nothing else."""
        if self._last_change is None or (now := current().project) is None:
            return None
        before, after = self._last_change
        fitted = {
            name: getattr(after, name)
            for name in ("notices", "analyses", "earlier_groups", "lost_names", "aspect")
        }
        return before if replace(now, **fitted).is_as(after) else None

    def look_at(self, number: int) -> None:
        self.number, self.revision = number, next(_REVISIONS)

    def set_file(self, table: str, source: Source | None) -> None:
        project, replaced = current().project, table in self.batch.sources and not self.fault
        recalled = self._as_last_time(source) if table == "ratings" else {}
        batch, sentence = self.batch.with_file(table, source, **recalled)
        self._use(batch, sentence if project else [])
        self._remember(project if replaced else None)

    def add_session(self, source: Source) -> None:
        self._read(
            [
                *self.batches,
                Batch({"ratings": source}, Corrections.of(**self._as_last_time(source, ask=False))),
            ],
            len(self.batches),
        )

    def remove_session(self) -> None:
        project = None if self.fault else current().project
        self._read([each for each in self.batches if each is not self.batch], 0)
        self._remember(project)

    def set_same_people(self, same: bool) -> None:
        self._use(replace(self.batch, same_people=same))

    def answer(self, options: Mapping[str, Any]) -> None:
        """To `question`, whose choices name fields of its batch, or corrections."""
        if self.question:
            self.number = self.question[0]
            self._unconfirmed.clear()
            if set(options) & set(_OF_BATCH):
                self._use(replace(self.batch, **options))
            else:
                self._correct(self.corrections.plus(**options))

    def turn(self, question: Question, end: str, number: int | None = None) -> None:
        """Say which end of an aspect's scale is best, in the files of this `number` or else in those on show."""
        self.number = self.number if number is None else number
        name = question.column if "ratings" in self.batch.rewritten else question.typed
        turned = [each for each in self.corrections.reverse if each != name]
        self.change({"best": {**self.corrections.best, name: end}, "reverse": turned})

    def read_again(self) -> None:
        self._read(self.batches, self.number)

    def change(self, options: Mapping[str, Any]) -> None:
        self._correct(self.corrections.changed(**options))

    def add(self, options: Mapping[str, Any]) -> None:
        self._correct(self.corrections.plus(**options))

    def forget(self) -> None:
        """Read the file afresh, and keep nothing for its form."""
        recalled, self.recalled = self.recalled, ()
        self._unconfirmed.clear()
        self.change(dict.fromkeys(recalled))

    def _correct(self, corrections: Corrections) -> None:
        workspace = current()
        refused = tab.is_behind(workspace.token, workspace.edits)
        self._use(replace(self.batch, corrections=corrections))
        if not refused and (forms := _forms()) and (form := self._form_of(self.sources.get("ratings"))):
            forms.keep(form, self.corrections)

    def _form_of(self, source: Source | None) -> str | None:
        if source and source not in self._forms:
            self._forms[source] = form_of(source)
        return self._forms[source] if source else None

    def _as_last_time(self, source: Source | None, ask: bool = True) -> dict[str, Any]:
        """The corrections that this visitor last made to a file of the same form. Its direction waits for her word."""
        self.recalled, forms = (), _forms()
        if not (source and forms and (form := self._form_of(source))):
            return {}
        options, direction = forms.for_file(form, source)
        self._unconfirmed = {source: direction} if ask and direction else {}
        self.recalled = tuple(options)
        return options

    def set_role(self, table: str, column: str, role: str | None) -> None:
        """None goes back to the guess."""
        roles = {**self.corrections.tables[table].role, column: role}
        self.change({option_name(table, "role"): {name: given for name, given in roles.items() if given}})

    def go_back(self) -> None:
        """To the study's own files, and before that to those that the last change replaced."""
        workspace = current()
        if (earlier := self.before) and not self.fault:
            jobs.cancel(fitting.ANALYSIS)
            workspace.update(lambda _: earlier)
        workspace.kept.pop(KEY, None)

    def _remember(self, before: Project | None) -> None:
        if before and (after := current().project):
            self._last_change = before, after

    def _use(self, batch: Batch, notices: Sequence[str] = ()) -> None:
        self._notices += notices
        batch = batch if self.number else _on_its_card(batch)
        self._read([batch if each is self.batch else each for each in self.batches], self.number)

    def _read(self, batches: list[Batch], number: int) -> None:
        """A refusal leaves the open study as it is."""
        workspace = current()
        if tab.is_behind(workspace.token, workspace.edits):
            return
        self.batches, self.fault, self._last_change = (batches := under_first(batches)), None, None
        self.question, self.outdated = None, False
        self.look_at(number)
        try:
            study = study_of(batches)
        except InputError as error:
            self.fault, workspace.begun = str(error), True
            self.number = next((n for n, batch in enumerate(batches) if not batch.reading.study), number)
            if isinstance(error, Refusal):
                later = range(1, len(batches))
                self.number = next((n for n in later[:-1] if not _study_or_none(batches[: n + 1])), later[-1])
                self.question = self.number, error.note
            return
        if direction := self._unconfirmed.get(self.batch.main):
            choices = Remedy("Yes, as last time", direction), Remedy("No, read it as it stands", {})
            self.fault, workspace.begun = LAST_TIME, True
            self.question = self.number, Note("question", "", LAST_TIME, choices, blocking=True)
            return
        sentences, self._notices = self._notices, []
        if (old := workspace.project) is None:
            workspace.put(replace(workspace.work, project=Project(study, batches=tuple(batches))))
            return
        if _has_other_ratings(old, batches[0]):
            name = studies.keep_copy(workspace.work, "earlier ratings")
            sentences.insert(0, f'The study as it was is kept among your studies, as "{name}".')
        workspace.update(lambda now: with_data(now, study, tuple(batches)).noting(*sentences))
        fitting.stop_if_outdated(old)


def _on_its_card(batch: Batch) -> Batch:
    """A file that the user calls a profile belongs under Experts, and one of any other kind under Ratings."""
    kind, sources = batch.corrections.kind, batch.sources
    if "experts" in sources and "ratings" in sources:
        return (
            replace(batch, corrections=batch.corrections.changed(kind=None)) if kind == "profile" else batch
        )
    if "ratings" in sources and kind == "profile":
        moved = batch.corrections.of_experts().changed(kind=None)
        return replace(batch, sources=_moved(sources, "ratings", "experts"), corrections=moved)
    if "experts" in sources and kind and named(kind).main != "experts" and not batch.rewritten:
        return replace(batch.with_file("experts", None)[0], sources=_moved(sources, "experts", "ratings"))
    return batch


def _moved(sources: Mapping[str, Source], old: str, new: str) -> dict[str, Source]:
    return {new if table == old else table: source for table, source in sources.items()}


def _forms() -> Forms | None:
    library = hosting.library()
    return Forms(library, hosting.shelves()[0]) if library else None


def _study_or_none(batches: Sequence[Batch]) -> Study | None:
    try:
        return study_of(batches)
    except InputError:
        return None


def _is_outdated(project: Project, batches: Sequence[Batch]) -> bool:
    if (study := _study_or_none(batches)) is None:
        return True
    return (
        not same_data(study, project.study) if project.batches else study.counts() != project.study.counts()
    )


def _has_other_ratings(project: Project, first: Batch) -> bool:
    if project.study.ratings.empty:
        return False
    if project.batches:
        return project.batches[0].main != first.main
    return "ratings" not in first.rewritten


def current_import() -> Import:
    workspace = current()
    if KEY not in workspace.kept:
        project = workspace.project
        batches = list(project.batches or [Batch.of(project.study)]) if project else [Batch()]
        workspace.kept[KEY] = Import(batches, outdated=project is not None and _is_outdated(project, batches))
    work: Import = workspace.kept[KEY]
    return work
