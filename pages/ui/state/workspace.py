"""One study's work. It lives on the server under the random token in its address, and saves itself."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from palate.findings.choices import Choices, applicable
from palate.insights.difference.statistics import DifferenceTest
from palate.intervals.kept import KeptCurves
from palate.memo import Remembering
from palate.storage import Project, Work
from palate.storage.autosave import Autosave
from palate.storage.library import OWN_SHELF, Opened, new_key
from palate.storage.project import KeptPlan
from ui.state import hosting, tab
from ui.state.background import Job

FROM_SPARE = "This study's file was damaged, so it was restored from its spare copy."
COPIED = "This is now your own copy, among your studies. The original is unchanged."


@dataclass(eq=False)
class Workspace(Remembering):
    """What the server holds of one study, for every tab that shows it.

    Attributes:
        shelf: whose list it is in.
        original: the key of someone else's study that this shows. It is saved only once the visitor changes it.
        begun: it holds files that cannot be read yet, which a refresh must not lose.
        deleted: when it was, while that can be undone.
        jobs: the latest background work of each kind.
        kept: what a page holds on to but need not save, under a key of its own.
        edits: counts the changes that users made, so that a tab can tell when it is behind.
        generation: goes up when the data in view changes, and widgets must start afresh.
    """

    token: str = field(default_factory=new_key)
    shelf: str = OWN_SHELF
    original: str | None = None
    begun: bool = False
    deleted: float | None = None
    project: Project | None = None
    curves: KeptCurves | None = None
    plan: KeptPlan | None = None
    differences: tuple[DifferenceTest, ...] = ()
    autosave: Autosave | None = None
    jobs: dict[str, Job] = field(default_factory=dict)
    kept: dict[str, Any] = field(default_factory=dict)
    touched: float = field(default_factory=time.monotonic)
    changed: float = field(default_factory=time.time)
    edits: int = 0
    generation: int = 0
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def address(self) -> str | None:
        """The key in the browser's address. An empty workspace has none, so that its address can be passed on."""
        return self.original or (self.token if self.begun or not self.is_empty else None)

    @property
    def query(self) -> dict[str, str]:
        """What every link must carry."""
        return {tab.PARAMETER: self.address} if self.address else {}

    @property
    def is_empty(self) -> bool:
        return self.work == Work()

    @property
    def only_in_memory(self) -> bool:
        """Whether it holds work that the library could not give back."""
        return self.address == self.token and (self.unsaved or not (self.autosave and self.autosave.stamp))

    @property
    def work(self) -> Work:
        return Work(self.project, self.curves, self.plan, self.differences)

    @property
    def unsaved(self) -> bool:
        return bool(self.autosave and (self.autosave.busy or self.autosave.problem))

    @property
    def choices(self) -> Choices:
        """As the user made them. A `Subject` has those of them that apply to its study."""
        return self.project.choices if self.project else Choices()

    def choose(self, **changes: Any) -> None:
        """Change fields of the choices, as in `choose(size=3)`. It costs nothing where they are as before."""
        self.update(lambda project: replace(project, choices=replace(project.choices, **changes)))

    def update(self, change: Callable[[Project], Project]) -> None:
        """Change the project. A page and a background job may both do so at once."""
        with self._lock:
            if self.project is not None and not (changed := change(self.project)).is_as(self.project):
                self.put(replace(self.work, project=changed))

    def keep_curves(self, curves: KeptCurves) -> None:
        with self._lock:
            if curves != self.curves:
                self.put(replace(self.work, curves=curves))

    def keep_plan(self, plan: KeptPlan) -> None:
        with self._lock:
            self.put(replace(self.work, plan=replace(plan, must=self.must)))

    @property
    def must(self) -> tuple[str, ...]:
        """The action standard: the study's or, before there is one, that of its plan."""
        return (
            self.choices.must if self.project else self.plan.must if self.plan else self.kept.get("must", ())
        )

    def require(self, must: tuple[str, ...]) -> None:
        self.kept["must"] = must
        if self.project:
            self.choose(must=must)
        elif self.plan:
            self.put(replace(self.work, plan=replace(self.plan, must=must)))

    def keep_differences(self, differences: tuple[DifferenceTest, ...]) -> None:
        with self._lock:
            if differences != self.differences:
                self.put(replace(self.work, differences=differences))

    def put(self, work: Work) -> None:
        """Hold this work and save it, unless it comes from a tab that has not seen the latest."""
        with self._lock:
            if tab.is_behind(self.token, self.edits):
                return
            edited, name = tab.is_running(), self.work.name
            if work.project and not self.project and self.must and not work.project.choices.must:
                choices = replace(work.project.choices, must=self.must)
                lapsed = applicable(choices, work.project.study)[1]
                work = replace(work, project=replace(work.project, choices=choices).noting(*lapsed))
            if edited and self.original and not _only_looks(self.work, work):
                self.adopt()
                work = work.named(self.work.name) if work.name == name else work
            self._hold(work)
            self.save()
            if edited:
                self.edits += 1
                tab.caught_up(self.token, self.edits)
                tab.show_address(self.token, self.address)

    def view(self, other: "Workspace") -> None:
        """Show someone else's study as it is now."""
        self.original = other.token
        self._hold(other.work)

    def adopt(self) -> None:
        """Make what it shows of someone else's study the visitor's own copy."""
        self.original = None
        self._hold(self.work.named(f"{self.work.name} (copy)"))
        self.save()
        tab.say(COPIED)

    def close(self) -> None:
        """Mark it as deleted, and wait for its last save."""
        self.stop()
        with self._lock:
            self.deleted = time.time()
        if self.autosave:
            self.autosave.finish()

    def reopen(self) -> None:
        self.deleted = None
        if self.unsaved or (self.autosave and not self.autosave.library.stamp(self.shelf, self.token)):
            self.save()

    def save(self) -> None:
        with self._lock:
            if self.autosave and not (self.is_empty or self.original or self.deleted):
                self.autosave.request(self.work)

    def load(self, opened: Opened, *notices: str) -> None:
        """What the library holds, in place of everything here."""
        with self._lock:
            self.stop()
            notices += (FROM_SPARE,) if opened.from_spare else ()
            project, library = opened.work.project, hosting.library()
            self._hold(replace(opened.work, project=project and project.noting(*notices)))
            self.shelf, self.kept, self.edits = opened.shelf, {}, self.edits + 1
            self.autosave = Autosave(library, self.shelf, self.token, opened.stamp) if library else None
            if opened.from_spare:
                self.save()

    def follow_library(self) -> None:
        """Take over what another Palate has saved of this study."""
        saving = self.autosave
        if saving and not saving.problem and saving.overtaken and (opened := saving.library.open(self.token)):
            lost = (
                "Another Palate changed this study at the same time, and this is its version. Yours is on the "
                f'Data page, as "{self.work.name} (conflicting copy)".'
            )
            self.load(opened, *([lost] if saving.rival else []))

    def forget(self) -> None:
        """Let go of all that can be worked out again."""
        super().forget()
        if self.project:
            self.project.study.forget()
            for analysis in self.project.analyses.values():
                analysis.forget()
                analysis.grouped.forget()

    def stop(self) -> None:
        while self.jobs:
            self.jobs.popitem()[1].cancel()

    def _hold(self, work: Work) -> None:
        old, new = self.project, work.project
        if old and new and (old.study is not new.study or old.settings.exclusions != new.settings.exclusions):
            self.generation += 1
        if old and new and old.study is not new.study:
            super().forget()
        self.project, self.curves, self.plan, self.changed = new, work.curves, work.plan, time.time()
        self.differences = work.differences


def _only_looks(before: Work, after: Work) -> bool:
    """Turning to another aspect or dismissing a notice changes nothing in a study."""
    if not (before.project and after.project) or replace(after, project=before.project) != before:
        return False
    looked = replace(before.project, aspect=after.project.aspect, notices=after.project.notices)
    return looked.is_as(after.project)
