"""Leaving experts, traits, products or consumers out of a study, without changing the study itself."""

from dataclasses import dataclass, field, replace

from palate.errors import InputError, listing
from palate.study.bands import as_levels
from palate.study.ratings import count_judgments
from palate.study.study import Study

MOST_LEVELS = 250


@dataclass(frozen=True)
class Exclusions:
    """What to leave out, by id or name. `only` keeps the consumers at these levels of each demographic."""

    experts: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    products: tuple[str, ...] = ()
    consumers: tuple[str, ...] = ()
    only: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    def describe(self, most: int = 30) -> list[str]:
        """A sentence for each kind of exclusion, which names at most `most` of them."""
        left_out = {
            "Experts": self.experts,
            "Descriptors": self.traits,
            "Products": self.products,
            "Consumers": self.consumers,
        }
        return [f"{kind} left out: {listing(ids, most)}." for kind, ids in left_out.items() if ids] + [
            f'Only consumers whose "{column}" is {listing(levels, most)}.'
            for column, levels in self.only.items()
        ]

    def apply(self, study: Study) -> Study:
        if self == Exclusions():
            return study
        self._check(study)
        consumers = study.consumers.drop(index=list(self.consumers))
        for column, levels in self.only.items():
            consumers = consumers[as_levels(study.consumers[column]).isin(levels).reindex(consumers.index)]
        products = study.products.drop(index=list(self.products), columns=list(self.traits), errors="ignore")
        ratings = study.ratings
        experts = study.experts.drop(columns=[trait for trait in study.traits if trait in self.traits])
        ratings = ratings[ratings["consumer"].isin(consumers.index) & ratings["product"].isin(products.index)]
        if ratings.empty and not study.ratings.empty:
            raise InputError("The exclusions leave no ratings. Keep more products or consumers.")
        experts = experts[~experts["expert"].isin(self.experts) & experts["product"].isin(products.index)]
        if (
            study.ratings.empty
            and min(
                experts["expert"].nunique(),
                experts["product"].nunique(),
                len(set(study.traits) & set(experts)) + 1,
            )
            < 2
        ):
            raise InputError(
                "A profile needs two assessors, two products and an attribute. Keep more of them."
            )
        return replace(study, ratings=ratings, products=products, experts=experts, consumers=consumers)

    def require_judgments(self, study: Study, aspect: str | None = None) -> None:
        """Refuse exclusions that take away the last pair of ratings that could be learnt from."""
        left = self.apply(study)
        if study.aspects and not count_judgments(left.coded(aspect)) and count_judgments(study.coded(aspect)):
            raise InputError(
                f'The exclusions leave nobody who rated two products differently on "{study.aspect(aspect)}". '
                "Keep more products or consumers."
            )

    def _check(self, study: Study) -> None:
        for kind, asked, known in (
            ("expert", self.experts, set(study.experts["expert"])),
            ("descriptor", self.traits, study.description.columns),
            ("product", self.products, study.products.index),
            ("consumer", self.consumers, study.consumers.index),
            ("demographic", self.only, study.consumers.columns),
        ):
            if unknown := [name for name in asked if name not in known]:
                raise InputError(
                    f"The study has no {kind} {listing(unknown)} to exclude by. Check the spelling."
                )
        for column, levels in self.only.items():
            present = as_levels(study.consumers[column]).cat.categories
            if unknown := [level for level in levels if level not in present]:
                raise InputError(
                    f'No consumer\'s "{column}" is {listing(unknown)}. '
                    f"Choose from {listing(present, 20) or 'another demographic'}."
                )


def demographic_levels(study: Study) -> dict[tuple[str, str], int]:
    """What `Exclusions.only` can keep, with its number of people. Names and free text are not offered."""
    counts = {
        str(column): as_levels(values).value_counts(sort=False) for column, values in study.consumers.items()
    }
    return {
        (column, str(level)): int(people)
        for column, sizes in counts.items()
        if 1 <= len(sizes) <= MOST_LEVELS
        for level, people in sizes.items()
    }
