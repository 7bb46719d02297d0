"""The one-page answer: which product wins, who likes what, why, and what to make."""

from collections.abc import Callable

from palate.findings.finding import Lacking
from palate.findings.overview.advice import what_to_make
from palate.findings.overview.answer import ALIKE, DIFFER, TRUSTED, WHAT, WHO, WHY, WINNER, Answer
from palate.findings.overview.descriptive import can_it_be_trusted, how_they_differ, which_are_alike
from palate.findings.overview.drivers import why
from palate.findings.overview.groups import who_likes_what
from palate.findings.overview.winner import winner
from palate.findings.small_tests import kind_of
from palate.findings.subject import Subject
from palate.insights.grades import MEANING as TRUST

__all__ = ["TRUST", "WHAT", "WINNER", "Answer", "answers", "questions"]
QUESTIONS: dict[str, Callable[[Subject], Answer]] = {
    WINNER: winner,
    WHO: who_likes_what,
    WHY: why,
    WHAT: what_to_make,
}


def questions(subject: Subject) -> dict[str, Callable[[Subject], Answer]]:
    """The questions that this kind of study answers."""
    if subject.study.descriptive:
        return {DIFFER: how_they_differ, ALIKE: which_are_alike, TRUSTED: can_it_be_trusted}
    return {WINNER: winner} if kind_of(subject) else QUESTIONS


def answers(subject: Subject) -> list[Answer]:
    """A small test has only its winner. Without a fit, a full panel has only those that need none."""
    found = []
    for ask in questions(subject).values():
        try:
            found.append(subject.once(ask, subject))
        except Lacking:
            continue
    return found
