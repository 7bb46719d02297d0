"""Changing a project's data or settings. What the user chose is carried over, and what cannot be is said."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from palate.analysis import Analysis
from palate.errors import InputError, listing
from palate.findings.choices import FOR_RECIPE, Choices, absent, applicable, no_longer
from palate.insights.groups.names import NamedGroups, carried_names
from palate.models.settings import Settings
from palate.reading.table.anonymous import plain_codes
from palate.storage.batch import Batch, same_data
from palate.storage.project import LostNames, Project
from palate.study.bands import as_levels
from palate.study.exclusions import Exclusions
from palate.study.questionnaire import Measure
from palate.study.roles import Roles
from palate.study.study import Study

MOST_LOST = 8
T = TypeVar("T")


def with_data(project: Project, study: Study, batches: tuple[Batch, ...]) -> Project:
    """Results for other data stay, as out of date, until the next fit."""
    project = _following_names(project, study)
    old, said = project.study, [_roles_said(each) for each in (project.batches, batches)]
    if old.aspect() != study.aspect():  # another main rating was chosen, and is the one to look at
        project = replace(project, aspect=None)
    study = replace(
        study,
        name=old.name,
        simulated=old.simulated,
        stated_roles=old.stated_roles if said[0] == said[1] else study.stated_roles,
        stated_factors=old.stated_factors,
        letters=old.letters,
    )
    if same_data(old, study):
        return replace(project.describing(study), batches=batches)
    exclusions, sentences = _exclusions(project.settings.exclusions, study)
    if project.aspect and project.aspect not in study.aspects:
        sentences.append(f'The study no longer rates "{project.aspect}", so it shows "{study.aspect()}".')
    if project.comparisons:
        sentences.append("The comparison on the Models page was of the earlier data. Run it again.")
    changed = replace(
        project,
        study=study,
        batches=batches,
        settings=replace(project.settings, exclusions=exclusions),
        aspect=project.aspect if project.aspect in study.aspects else None,
        comparisons=(),
        lost_names=(),
    )
    return changed.noting(*sentences, *_newly_lapsed(project, changed))


def _roles_said(batches: tuple[Batch, ...]) -> tuple[object, ...]:
    return (batches[0].corrections.competitor, batches[0].corrections.control) if batches else ((), None)


def _following_names(project: Project, study: Study) -> Project:
    """The project with all that names a product or a column under the name that it has in `study`."""
    then, now = _names(project.study), _names(study)
    names = {old: now[typed] for typed, old in then.items() if now.get(typed, old) != old}
    if not names:
        return project
    old, exclusions = project.study, project.settings.exclusions
    kept = replace(_renamed(exclusions, names), experts=exclusions.experts, consumers=exclusions.consumers)
    stated = {name: _renamed(getattr(old, name), names) for name in ("stated_roles", "stated_factors")}
    chosen = {
        name: _renamed(getattr(project, name), names)
        for name in ("choices", "before_exclusions", "what_if", "aspect")
    }
    project = project.describing(replace(old, **stated))
    return replace(project, settings=replace(project.settings, exclusions=kept), **chosen)


def _names(study: Study) -> dict[tuple[str, str], str]:
    """What the study calls each product and column, by its sort and its name in the file."""
    names = {("product", product): product for product in study.products.index}
    for each in study.questionnaire:
        if each.measure == Measure.PRODUCT:
            names |= {("product", typed): name for typed, name in each.labels.items()}
        elif each.measure not in (Measure.CONSUMER, Measure.EXPERT, Measure.SESSION):
            names[each.measure, each.typed] = each.column
    return names


def _renamed(value: Any, names: dict[str, str]) -> Any:
    """A record, a list or a text, with these names changed wherever they stand whole."""
    if is_dataclass(value) and not isinstance(value, type):
        return replace(
            value, **{each.name: _renamed(getattr(value, each.name), names) for each in fields(value)}
        )
    if isinstance(value, dict):
        return {names.get(key, key): item for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_renamed(item, names) for item in value)
    return names.get(value, value) if isinstance(value, str) else value


def with_settings(project: Project, settings: Settings) -> Project:
    """Change the settings. Where the exclusions change, the choices get back what the earlier ones took away."""
    if settings.exclusions == project.settings.exclusions:
        return replace(project, settings=settings)
    whole = replace(project, choices=_whole_choices(project))
    changed = replace(
        whole,
        settings=settings,
        before_exclusions=None if settings.exclusions == Exclusions() else whole.choices,
    )
    mended = _newly_lapsed(changed, replace(project, choices=project.before_exclusions or project.choices))
    notices = tuple(each for each in project.notices if each not in mended)
    return replace(changed, notices=notices).noting(*_newly_lapsed(whole, changed))


def _whole_choices(project: Project) -> Choices:
    if (before := project.before_exclusions) is None:
        return project.choices
    try:
        study = project.kept
    except InputError:  # no page could show it, so none has dropped anything
        return project.choices
    fitted = project.analyses.get(project.study.aspect(project.aspect))
    return with_lapsed(project.choices, before, applicable(before, study, fitted)[0])


def with_results(project: Project, analysis: Analysis) -> Project:
    """A new fit, with the names that the user gave to the last one's groups. One that is outdated is dropped."""
    if analysis.source is not project.study and same_data(analysis.source, project.study):
        analysis = replace(analysis, source=project.study)  # it was renamed during the fit
    if not project.is_current(analysis):
        return project
    waiting = dict(project.earlier_groups)
    earlier = waiting.pop(analysis.aspect, None)
    if held := project.analyses.get(analysis.aspect):
        earlier = NamedGroups.of(held)
    analysis, lost = named_again(analysis, earlier, project.lost_names)
    before, now = ([each.notice for each in names] for names in (project.lost_names, lost))
    sentences = [notice for notice in now if notice not in before]
    in_view = analysis.aspect == project.study.aspect(project.aspect)
    if earlier and in_view and (group := project.choices.brief.group) and group not in analysis.grouped.names:
        sentences.append(no_longer([group], FOR_RECIPE))
    return replace(project.holding(analysis), earlier_groups=waiting, lost_names=lost).noting(*sentences)


def _newly_lapsed(before: Project, after: Project) -> list[str]:
    known = _lapsed(before)
    return [sentence for sentence in _lapsed(after) if sentence not in known]


def _lapsed(project: Project) -> list[str]:
    try:
        study = project.kept
    except InputError:  # the fit says why
        return []
    sentence, trial = applicable(project.choices, study)[1], project.what_if
    named = [*filter(None, [trial.base]), *(trial.rivals or ())]
    gone = absent(named, study.products.index) + absent(trial.moving or (), study.description.columns)
    roles = study.stated_roles or Roles()
    lost = {
        "part of the what-if": gone,
        "a designed factor": absent(study.stated_factors or (), study.description.columns),
        "a competitor": absent(roles.competitors, study.products.index),
        "the control": absent(filter(None, [roles.control]), study.products.index),
    }
    return sentence + [no_longer(names, purpose) for purpose, names in lost.items() if names]


def _exclusions(old: Exclusions, study: Study) -> tuple[Exclusions, list[str]]:
    kept: dict[str, Any] = {"only": {}}
    sentences = []
    for name, known in (
        ("experts", set(study.experts["expert"])),
        ("traits", study.description.columns),
        ("products", study.products.index),
        ("consumers", study.consumers.index),
    ):
        kept[name] = tuple(each for each in getattr(old, name) if each in known)
        if gone := absent(getattr(old, name), known):
            people = name in ("experts", "consumers") and len(plain_codes(gone)) < len(gone)
            sentences.append(
                no_longer(gone, f"among the {name} that are left out", name[:-1] if people else "")
            )
    for column, levels in old.only.items():
        present = as_levels(study.consumers[column]).cat.categories if column in study.consumers else ()
        if left := tuple(level for level in levels if level in present):
            kept["only"][column] = left
        if gone := absent(levels, present):
            now = f"only those with {listing(left)} are kept" if left else "nobody is left out by it"
            sentences.append(f'No consumer\'s "{column}" is {listing(gone)} any more, so {now}.')
    return Exclusions(**kept), sentences


def with_lapsed(now: T, whole: T, left: T) -> T:
    """Put back into the choices `now` what an exclusion took from `whole` when it made them `left`.

    Lists get back their missing members. A single value comes back unless the user has chosen another since.
    """
    if whole == left:
        return now
    if is_dataclass(now) and not isinstance(now, type):
        merged: dict[str, Any] = {
            each.name: with_lapsed(*(getattr(record, each.name) for record in (now, whole, left)))
            for each in fields(now)
        }
        return replace(now, **merged)
    if now == left:
        return whole
    if isinstance(now, tuple) and isinstance(whole, tuple) and isinstance(left, tuple):
        return (*now, *(each for each in whole if each not in (*left, *now)))  # type: ignore[return-value]
    return now


def named_again(
    analysis: Analysis, latest: NamedGroups | None, lost: tuple[LostNames, ...]
) -> tuple[Analysis, tuple[LostNames, ...]]:
    """Give a new fit the names of the `latest` groups, and any `lost` ones whose people are together again.

    Returns:
        The named analysis, and the names that are lost now, the newest last.
    """
    still_lost = []
    for each in lost:
        if each.aspect != analysis.aspect:
            still_lost.append(each)
            continue
        in_use = [*(latest.given_names if latest else ()), *_given_names(analysis)]
        analysis, missing = carried_names(_without(each.groups, in_use), analysis)
        if each.notice in missing:
            still_lost.append(replace(each, groups=_without(each.groups, _given_names(analysis))))
    if latest:
        analysis, missing = carried_names(latest, analysis)
        still_lost += [
            LostNames(analysis.aspect, _without(latest, _given_names(analysis)), text) for text in missing
        ]
    return analysis, tuple(still_lost[-MOST_LOST:])


def _given_names(analysis: Analysis) -> list[str]:
    return list(analysis.grouped.segmentation.given_names)


def _without(groups: NamedGroups, names: list[str]) -> NamedGroups:
    """These names now count as Palate's own, which are never carried over."""
    return replace(groups, suggested_names=tuple(dict.fromkeys([*groups.suggested_names, *names])))
