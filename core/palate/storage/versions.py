"""The format's history. A study saved by any release must open whole in every later one.

Between two releases, any change to the fields of a stored class makes one new version: append a step to `UPGRADES`,
and run tests/storage/make_fixture.py. The step has nothing to do for a new field with a default; the new number is
what makes an older release refuse the file, rather than lose the field.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import getitem
from typing import Any

from palate.errors import InputError
from palate.storage.archive import Members, read_array

Upgrade = Callable[[dict[str, Any], Members], None]
"""Rewrites the manifest, and the members if need be, from one version to the next."""
Json = dict[str, Any]
RENAMED = {
    "": "aspect settings fitted_by=version",
    "suite": "usable segment_of=labels segment_scores ranker_features=features ranker_weights=weights "
    "decided_splits=eligible cluster_scores=node_scores",
    "segmentation": "segment_names=given_names segments_asked_for=working segment_probability=probability "
    "segment_score_draws=draws segment_stability=stability",
    "accuracy": "held_out errors=models",
    "suite embedding": "map_consumers=consumers map_products=products map_projection=projection",
    "suite pooled": "descriptors=x taste_priors=leanings tastes rating_noise=noise",
    "suite pooled space": "taste_kernel_weights=personal_blend taste_basis=basis taste_outside_basis=correction",
    "suite pooled space shared": "market_kernel_weights=blend market_coefficients=dual market_precision=shrink",
    "suite pooled mixture": "taste_shares=shares taste_centres=centres taste_covariance=within",
}
"""By the path to an object of version 1: `new=old` for each key that is kept, or its one name."""
_SETTLED = ("scores", "best", "scale", "off_scale", "experts_off_scale")
"""Version 3 kept these corrections beside a study's own tables, to keep the reader from guessing."""


def _of_project(upgrade: Upgrade) -> Upgrade:
    return lambda work, members: upgrade(work["project"], members) if work["project"] else None


def upgrade_analyses(project: Json, members: Members) -> None:
    for aspect, old in project["analyses"].items():
        errors = old["accuracy"]["nodes"]
        project["analyses"][aspect] = {
            pair.split("=")[0]: reduce(getitem, path.split(), old)[pair.split("=")[-1]]
            for path, pairs in RENAMED.items()
            for pair in pairs.split()
        } | {
            "groups": None,
            "taste_axes": None,
            "unsettled": [],
            "working_gain": None,
            "verdict": _verdict(old["evidence"], members),
            "clusters": list(_clusters(old["suite"]["tree"], iter(errors))),
        }


def upgrade_project(project: dict[str, Any], members: Members) -> None:
    project["study"]["stated_factors"] = project.get("choices", {}).pop("designed", None)
    if project.get("choices", {}).get("size") == 2:  # the default of the time, which Palate now picks
        del project["choices"]["size"]


def upgrade_work(work: Json, members: Members) -> None:
    difference = work.pop("difference", None)
    work["differences"] = [difference] if difference else []
    if not (project := work["project"]):
        return
    for study in filter(None, [project["study"], project.get("wave")]):
        study["questionnaire"] = {"questions": _questions(study)}
    for batch in project.get("batches", ()):
        implied = batch.get("implied", {})
        if any([implied.pop(name, None) for name in _SETTLED]):  # noqa: C419 - each must be taken out
            batch["known"] = project["study"]["questionnaire"]
        _reword_answers(batch.get("corrections", {}))


UPGRADES: list[Upgrade] = [_of_project(upgrade_analyses), _of_project(upgrade_project), upgrade_work]
"""The first takes version 1 to version 2, and so on."""


def current_version() -> int:
    return len(UPGRADES) + 1


def upgraded(manifest: dict[str, Any], members: Members, source: str) -> dict[str, Any]:
    """The manifest as this release would have written it."""
    version = manifest["format_version"]
    if manifest["format"] != "palate" or type(version) is not int or version < 1:
        raise ValueError("this is not Palate's manifest")
    if version > current_version():
        raise InputError(f"{source} was saved by a newer release of Palate. Upgrade Palate to open it.")
    for upgrade in UPGRADES[version - 1 :]:
        upgrade(manifest, members)
    return manifest


def _clusters(node: Json, errors: Iterator[Json]) -> Iterator[Json]:
    children = node.pop("children")
    yield node | {"split": bool(children), "errors": next(errors)}
    for child in children:
        yield from _clusters(child, errors)


def _verdict(old: Json, members: Members) -> Json:
    """Version 1 kept no objections, so they are worked out by the thresholds of the release that wrote it."""

    def candidate(each: Json) -> Json:
        shares = read_array(members[each["mixture"]["shares"]])
        objections = {
            "No better than one spread": each["gain"] <= 3 * each["gain_error"],
            "The groups overlap": each["separation"] < (4.8 if each["in_line"] else 4),
            "Hardly better than one spread": each["gain"] < min(max(0.07 * old["personal_gain"], 0.1), 0.3),
            "Two groups like the same products": each["likeness"] > (0.9 if len(shares) == 2 else 0.75),
            "A group is under 5% of the panel": shares.min() < 0.05,
        }
        return {key: each[key] for key in ("gain", "gain_error", "separation")} | {
            "count": len(shares),
            "smallest_share": float(shares.min()),
            "objection": next((sentence for sentence, holds in objections.items() if holds), None),
        }

    chosen = old.pop("chosen")
    count = candidate(chosen)["count"] if chosen else 1
    return old | {"candidates": list(map(candidate, old["candidates"])), "count": count}


def _questions(study: Json) -> list[Json]:
    """Version 3 kept neither a direction nor any evidence."""
    ranks, scales = study.pop("ranked", False), study.pop("scales", {})
    questions = [
        {"column": name, "measure": "liking", "ranks": ranks}
        | ({"scale": scales[name], "scale_by": "user"} if name in scales else {})
        for name in study.pop("aspects")
    ]
    for field, measure in (("jar", "jar"), ("cata", "cata"), ("intensities", "intensity")):
        questions += [{"column": name, "measure": measure} for name in study.pop(field, ())]
    questions += [
        {"column": name, "measure": "ideal", "ideal_of": own} for own, name in study.pop("ideals", {}).items()
    ]
    return [each | {"known_by": "assumed"} for each in questions]


def _reword_answers(corrections: Json) -> None:
    """Two answers that were given by a key now have corrections of their own."""
    keys = corrections.get("confirm", [])
    if (
        high := {key.removeprefix("high:"): "high" for key in keys if key.startswith("high:")}
    ) and "best" not in corrections:
        corrections["best"] = high
    if "liking" in keys:
        corrections["kind"] = "liking"
