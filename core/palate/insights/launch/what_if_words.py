"""What is said about a changed product, prototypes and candidates."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from palate.insights.launch.prediction import Gain, Prediction
from palate.insights.launch.prediction_words import gap, method, probability_words, score, smoothing
from palate.insights.phrasing import named

MOST_CHANGES, MOST_CAUTIONS = 3, 2


def change(prediction: Prediction, gain: Gain, base: str, moved: bool) -> str:
    if not moved:
        figure = score(prediction, base)
        told = figure.replace(" ", "s ", 1) if prediction.twin else f"is predicted to {figure}"
        return f"As it is, {named(base)} {told}."
    if prediction.blind:
        return f"The ratings say nothing about {named(base)} after so large a change."
    return (
        f"After the change, {named(base)} would {score(prediction, base)}, "
        f"{gap(prediction.liking, gain, 'its present form')}."
    )


def change_points(
    prediction: Prediction, base: str, changes: pd.Series, control: str | None, twin: str | None
) -> list[str]:
    """`twin` is the tasted product that the change makes it."""
    if changes.empty or prediction.blind:
        return []
    values = [f"{name} to {_value(value)}" for name, value in changes.items()]
    what = f"Changed: {named(values, MOST_CHANGES)}."
    same = [f"It then has the same description as {named(twin)}."] if twin and twin != base else []
    return [what, *same, *_against(prediction, control, base, twin)]


def _value(value: float | str) -> str:
    return (
        value if isinstance(value, str) else np.format_float_positional(value, 3, fractional=False, trim="-")
    )


def best(predictions: Mapping[str, Prediction], noun: str) -> str:
    """The predictions come best first, and the `blind` ones last."""
    name, first = next(iter(predictions.items()))
    if first.blind:
        return f"The ratings say nothing about {named(predictions)}, far outside what was tasted."
    if len(predictions) == 1:
        return f"{named(name, opening=True)} is predicted to {score(first)}."
    return f"{named(name, opening=True)} looks the best {noun}: it is predicted to {score(first)}."


def best_points(predictions: Mapping[str, Prediction], control: str | None) -> list[str]:
    first = next(iter(predictions.values()))
    return [] if first.blind else _against(first, control)


def _against(
    prediction: Prediction, control: str | None, base: str | None = None, twin: str | None = None
) -> list[str]:
    """How it stands against the league's leader and the control, and which of their figures were smoothed."""
    liking, sentences = prediction.liking, list[str]()
    if prediction.twin and prediction.twin != base:
        sentences.append(f"It has the same description as {named(prediction.twin)}, and so its figures.")
    roles = {liking.leader: "the leader"} | ({control: "the control"} if control in liking.products else {})
    for name, role in roles.items():
        gain = prediction.gain(str(name))
        if name != prediction.twin and not np.isnan(gain.probability):
            odds = probability_words(gain.probability)
            sentences.append(
                f"Its chance of beating {named(gain.over)}, {role}, is {odds}."
                if name == base
                else f"It would be {gap(liking, gain, f'{named(gain.over)}, {role}')}, and its chance of beating "
                f"that is {odds}."
            )
    return sentences + smoothing(prediction, *filter(None, [base, twin, *roles]))


def extrapolated(reasons: pd.Series, predictions: Sequence[Prediction]) -> list[str]:
    """`reasons` are by product, and empty for one that lies among the tasted."""
    blind = np.array([each.blind for each in predictions])
    beyond, sentences = reasons[(reasons != "") & ~blind], []
    if len(beyond) > MOST_CAUTIONS:
        sentences.append(
            f"{named(beyond.index, opening=True)} are extrapolations. Taste one before you rely on it."
        )
    else:
        sentences += [
            f"{named(str(name), opening=True)} is an extrapolation: {why}. Taste it before you rely on it."
            for name, why in beyond.items()
        ]
    sentences += [
        f"{named(str(name), opening=True)} is far {why}, so its interval is the whole scale. Check the values."
        for name, why in reasons[blind & (reasons != "")].head(MOST_CAUTIONS).items()
    ]
    return sentences


def notes(predictions: Sequence[Prediction], rivals: Sequence[str]) -> list[str]:
    return [
        method(*predictions),
        f"First choice is the share of people who would pick it over {named(rivals)}.",
    ]
