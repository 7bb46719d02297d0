"""Version 3 as version 4 holds it: a study's lists of answers become its questionnaire."""

from typing import Any

from palate.storage.archive import Members

Json = dict[str, Any]
_SETTLED = ("scores", "best", "scale", "off_scale", "experts_off_scale")
"""Version 3 kept these corrections beside a study's own tables, to keep the reader from guessing."""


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
