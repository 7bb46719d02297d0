"""Version 1 of an analysis, which mirrored the models' classes, as the `Results` of version 2."""

from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any

from palate.storage.archive import Members
from palate.storage.members import read_array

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
