"""Leaving experts, traits, products or consumers out of a study, without changing the study itself."""

from dataclasses import dataclass, field, replace

from palate.errors import InputError, listing
from palate.study.bands import as_levels
from palate.study.study import Study


@dataclass(frozen=True)
class Exclusions:
    """What to leave out, by id or name. `only` keeps the consumers at these levels of each demographic."""

    experts: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    products: tuple[str, ...] = ()
    consumers: tuple[str, ...] = ()
    only: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def describe(self) -> list[str]:
        """A sentence for each kind of exclusion."""
        left_out = {
            "Experts": self.experts,
            "Descriptors": self.traits,
            "Products": self.products,
            "Consumers": self.consumers,
        }
        return [f"{kind} left out: {listing(ids, 30)}." for kind, ids in left_out.items() if ids] + [
            f'Only consumers whose "{column}" is {listing(levels, 30)}.'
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
        ratings, experts = study.ratings, study.experts.drop(columns=list(self.traits), errors="ignore")
        ratings = ratings[ratings["consumer"].isin(consumers.index) & ratings["product"].isin(products.index)]
        if ratings.empty:
            raise InputError("The exclusions leave no ratings. Undo some of them.")
        experts = experts[~experts["expert"].isin(self.experts) & experts["product"].isin(products.index)]
        return replace(study, ratings=ratings, products=products, experts=experts, consumers=consumers)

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
