"""One code for each recoded person, over all the sessions of a study.

Names are compared only while the uploads are in memory. No hash of them is saved: anyone with the file could
try names or telephone numbers against it.
"""

from collections.abc import Sequence
from dataclasses import replace

from palate.reading.corrections import Role
from palate.reading.study.ids import free_codes
from palate.reading.vocabulary import fold
from palate.storage.batch import Batch
from palate.study.study import Study

Renames = dict[Role, dict[str, str]]
"""For consumers and for experts, the study's code for each code that one batch gave on its own."""
_TABLES = {Role.CONSUMER: "ratings", Role.EXPERT: "experts"}


def recoded(batch: Batch, role: Role) -> dict[str, str]:
    """The code that the batch gave for each id as typed."""
    plan = batch.reading.plans.get(_TABLES[role])
    return plan.codes if plan else {}


def renames(batches: Sequence[Batch]) -> list[Renames]:
    """Give codes to each batch's named people. Whoever came before keeps their code; others get a free one."""
    found: list[Renames] = [{} for _ in batches]
    for role in _TABLES if len(batches) > 1 else ():
        known, taken = dict[str, str](), set[str]()
        for batch, own in zip(batches, found, strict=True):
            study, codes = batch.reading.require(), recoded(batch, role)
            ids = set(study.consumers.index if role == Role.CONSUMER else study.experts["expert"])
            # An earlier session may have kept the names, as the user can ask.
            earlier = (
                {fold(each): each for each in sorted(taken)} | known if batch.same_people is not False else {}
            )
            first = not taken
            taken |= ids - set(codes.values())
            free = free_codes(role, len(ids), set(taken))
            own[role] = {
                code: code if first else earlier.pop(fold(typed), "") or next(free)
                for typed, code in codes.items()
            }
            known |= {fold(typed): own[role][code] for typed, code in codes.items()}
            taken |= set(own[role].values())
    return [{role: codes for role, codes in own.items() if codes} for own in found]


def renamed(study: Study, codes: Renames) -> Study:
    if not codes:
        return study
    consumers, experts = (codes.get(role, {}) for role in _TABLES)
    return replace(
        study,
        ratings=study.ratings.assign(consumer=study.ratings["consumer"].replace(consumers)),
        consumers=study.consumers.rename(index=consumers),
        experts=study.experts.assign(expert=study.experts["expert"].replace(experts)),
    )
