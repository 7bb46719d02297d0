"""The study: ratings, products, experts and consumers, checked against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from palate.arrays import Floats, Ints
from palate.errors import InputError, listing
from palate.memo import Remembering, once
from palate.stats.letters import Letters
from palate.study.questionnaire import ASPECTS, LeftOut, Measure, Question, Questionnaire
from palate.study.ratings import Ratings, count_judgments
from palate.study.roles import Roles, evident_roles, role_column

if TYPE_CHECKING:
    from palate.stats.profile_anova import Layout

KEYS = ["consumer", "session", "product"]
EXPERT_KEYS = ["expert", "replicate", "product"]
MOST_FACTOR_VALUES = 7
NO_WEIGHT = 1e-8
"""Stands for a weight of 0, so that no mean divides by it."""


@dataclass(frozen=True, eq=False)
class Study(Remembering):
    """Four tables that agree with each other. Make one with `read_study` or `build_study`.

    Ids are text. Every other column holds floats or text, with NaN for a gap.

    Attributes:
        ratings: a row per serving: `KEYS`, the answers, and `position` (the serving order) where it is known.
            Higher is liked more, also for ranks.
        products: indexed by product; it has a row for every rated product, and may hold untasted ones.
        experts: `EXPERT_KEYS`, a column per trait, and `session` where sessions are not whole replicates; no rows
            where there were no experts.
        consumers: indexed by consumer, with a row for everyone in `ratings`.
        questionnaire: what each column means.
        explain_only: product columns that label charts but stay out of the rankers.
        warnings: what the user should know about how the tables were read.
        left_out: what the files held that the study does not.
        weights: by consumer, one column of survey weights; None for an unweighted study.
        stated_roles, stated_factors: the products' roles and the designed factors, where the user gave them.
            No fit depends on either, nor on `letters`.
        letters: the test behind the significance letters.
    """

    REMEMBERED = 5000

    ratings: pd.DataFrame
    products: pd.DataFrame
    experts: pd.DataFrame
    consumers: pd.DataFrame
    questionnaire: Questionnaire
    explain_only: tuple[str, ...] = ()
    name: str = "Study"
    simulated: bool = False
    warnings: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    stated_roles: Roles | None = None
    stated_factors: tuple[str, ...] | None = None
    weights: pd.DataFrame | None = None
    letters: Letters = field(default_factory=Letters)

    @cached_property
    def aspects(self) -> tuple[str, ...]:
        """The likings that were rated; the first is the main one."""
        return self.questionnaire.columns(*ASPECTS)

    @property
    def jar(self) -> tuple[str, ...]:
        """The just-about-right answers: below 0 is too little, 0 just right, above 0 too much."""
        return self.questionnaire.columns(Measure.JAR)

    @property
    def cata(self) -> tuple[str, ...]:
        """The check-all-that-apply terms, 1 where ticked."""
        return self.questionnaire.columns(Measure.CATA)

    @property
    def intensities(self) -> tuple[str, ...]:
        """How strong consumers found each attribute."""
        return self.questionnaire.columns(Measure.INTENSITY)

    @property
    def comments(self) -> tuple[str, ...]:
        """The only answers that are text."""
        return self.questionnaire.columns(Measure.COMMENT)

    @property
    def terms_were_written(self) -> bool:
        """Whether its CATA terms were counted in comments. Most of those are rare, so tests favour the common ones."""
        return any(each.language for each in self.questionnaire.measuring(Measure.CATA))

    @property
    def ideals(self) -> dict[str, str]:
        """By CATA term or intensity, the column that holds each person's ideal of it."""
        return {each.ideal_of: each.column for each in self.questionnaire if each.ideal_of}

    @cached_property
    def scales(self) -> dict[str, tuple[float, ...]]:
        """By aspect, the lowest and highest value of its scale, where those were stated."""
        aspects = self.questionnaire.measuring(*ASPECTS)
        return {each.column: each.stated_scale for each in aspects if each.stated_scale and not each.ranks}

    @cached_property
    def ranked(self) -> bool:
        """Whether the aspects came from ranks or best-worst picks, so that only their order means anything."""
        return bool(self.aspects) and all(each.ranks for each in self.questionnaire.measuring(*ASPECTS))

    @property
    def descriptive(self) -> bool:
        """Whether it only describes the products, and holds no liking."""
        return not self.aspects

    def question(self, aspect: str | None = None) -> Question:
        """What the questionnaire says of an aspect."""
        return self.questionnaire.answer(self.aspect(aspect))

    @property
    def tasted(self) -> pd.Index:
        """The products that consumers answered on or, without consumers, that the experts scored."""
        served = (self.experts if self.ratings.empty else self.ratings)["product"].unique()
        return self.products.index[self.products.index.isin(served)]

    @cached_property
    def weight(self) -> pd.Series:
        """By consumer, the survey weight, scaled so that the largest is 1. For 0 it is `NO_WEIGHT`."""
        if self.weights is None:
            return pd.Series(1.0, self.consumers.index)
        given = self.weights.iloc[:, 0].reindex(self.consumers.index).fillna(0)
        return (given / (given.max() or 1)).clip(lower=NO_WEIGHT)

    def weight_of(self, rows: pd.DataFrame) -> Floats:
        """The survey weight behind each of these rows of `ratings`."""
        return self.weight.to_numpy()[self.consumers.index.get_indexer(pd.Index(rows["consumer"]))]

    def shares(self, sets: pd.Series) -> pd.Series:
        """The weighted share of the market, from 0 to 1, in each category of a categorical by consumer."""
        totals = self.weight[sets.index].groupby(sets, observed=False).sum()
        return totals / totals.sum()

    @cached_property
    def role_column(self) -> str | None:
        """The column of `products` that gives their roles. It is never a driver or a designed factor."""
        return role_column(self.products)

    @cached_property
    def roles(self) -> Roles:
        """The competitors and the control: as stated, or else as `role_column` or the products' names have them."""
        return (self.stated_roles or evident_roles(self.products)).among(self.products.index)

    @property
    def roles_are_settled(self) -> bool:
        """Whether the user or a column gave them. Otherwise they are a guess, to be asked about."""
        return self.stated_roles is not None or (self.role_column is not None and self.roles != Roles())

    @property
    def ours(self) -> pd.Index:
        """The products that may be advised: all but the competitors."""
        return self.products.index.drop(list(self.roles.competitors))

    def stating(
        self,
        competitors: Sequence[str] | None = None,
        control: str | None = None,
        designed: Sequence[str] | None = None,
    ) -> "Study":
        """The same data with these competitors, this control or these designed factors.

        None changes nothing, and the competitor `none` says that there are none.
        """
        study, products, columns = self, self.products.index, self.description.columns
        if competitors is not None or control is not None:
            given = [competitors] if isinstance(competitors, str) else competitors
            rivals = self.roles.competitors if given is None else tuple(dict.fromkeys(given))
            rivals = () if rivals == ("none",) and "none" not in products else rivals
            if unknown := [name for name in (*rivals, control) if name is not None and name not in products]:
                raise InputError(
                    f"The study has no product {listing(unknown)}. Choose from {listing(products, 20)}."
                )
            if set(self.tasted) <= set(rivals):
                raise InputError("Every tasted product would be a competitor. Keep at least one as yours.")
            study = replace(study, stated_roles=Roles(rivals, control or self.roles.control))
        if designed is not None:
            if unknown := [name for name in designed if name not in columns]:
                known = listing(columns, 20) or "none"
                raise InputError(
                    f"The products have no column {listing(unknown)}. Their columns are: {known}."
                )
            study = replace(study, stated_factors=tuple(dict.fromkeys(designed)))
        return study

    @property
    def traits(self) -> list[str]:
        """What the experts scored."""
        return list(self.experts.columns.drop([*EXPERT_KEYS, *["session"] * self.has_sessions]))

    @property
    def has_sessions(self) -> bool:
        """Whether the experts' sessions are known, beside their replicates."""
        return "session" in self.experts and not pd.api.types.is_numeric_dtype(self.experts["session"])

    @cached_property
    def panel_layouts(self) -> dict[str, "tuple[Layout, Ints, Floats]"]:
        """By trait that has a score, what `layouts` gives. Products are numbered by their rows."""
        from palate.stats.profile_anova import layouts  # a study loads without SciPy

        experts = self.experts
        scores = experts[self.traits].astype(float).dropna(axis=1, how="all")
        session = pd.factorize(experts["session"])[0] if self.has_sessions else np.zeros(len(experts), int)
        keys = [
            pd.factorize(experts["expert"])[0],
            self.products.index.get_indexer(pd.Index(experts["product"])),
        ]
        return dict(zip(scores.columns, layouts([*keys, session], scores.to_numpy()), strict=True))

    @cached_property
    def description(self) -> pd.DataFrame:
        """Everything known about each product. Experts' least-squares means replace columns of the same name."""
        if not self.traits:
            return self.products
        means = self.experts.groupby("product")[self.traits].mean().reindex(self.products.index)
        counts = (
            self.experts.groupby(["expert", "product"])[self.traits].count().unstack(fill_value=0).to_numpy()
        )
        if self.has_sessions or np.ptp(counts):
            for name, (layout, rows, scores) in self.panel_layouts.items():
                means.loc[means.index[rows], name] = layout.means(scores).round(12)
        for name in means.columns.intersection(self.products.columns):
            means[name] = means[name].fillna(self.products[name])
        others = self.products.drop(columns=means.columns, errors="ignore")
        return pd.concat([others, means], axis=1)[list(dict.fromkeys([*self.products.columns, *self.traits]))]

    @property
    def descriptors(self) -> list[str]:
        """The columns of `description` that the rankers may use."""
        return [column for column in self.description.columns if column not in self.explain_only]

    @cached_property
    def factors(self) -> list[str]:
        """The columns of `description` that sort products into levels."""
        return [str(name) for name, column in self.description.items() if is_factor(column)]

    def aspect(self, name: str | None = None) -> str:
        """The aspect of that name, in any case, or the default one; empty for a descriptive study."""
        if self.descriptive:
            return ""
        if name is None:
            return self.aspects[0]
        matches = [aspect for aspect in self.aspects if aspect.casefold() == name.strip().casefold()]
        if not matches:
            raise InputError(f'The ratings have no aspect "{name}". Choose from {listing(self.aspects, 20)}.')
        return name if name in matches else matches[0]

    def rated(self, aspect: str | None = None) -> pd.DataFrame:
        """The servings that have a rating for the aspect."""
        return self.ratings[self.ratings[self.liking_aspect(aspect)].notna().to_numpy()]

    def liking_aspect(self, name: str | None) -> str:
        """As `aspect`, for work that cannot do without one."""
        if self.descriptive:
            raise InputError("This study holds no liking. Add consumers' ratings.")
        return self.aspect(name)

    def coded(self, aspect: str | None = None) -> Ratings:
        """One aspect as arrays, numbered by the rows of `consumers` and `products`."""
        return self.answers_to(self.liking_aspect(aspect))

    @once
    def answers_to(self, question: str) -> Ratings:
        """The same for any column of `ratings`."""
        rated = self.ratings[self.ratings[question].notna().to_numpy()]
        return Ratings.collect(
            self.consumers.index.get_indexer(pd.Index(rated["consumer"])),
            pd.factorize(rated["session"], sort=True)[0],
            self.products.index.get_indexer(pd.Index(rated["product"])),
            rated[question].to_numpy(float),
            shape=(len(self.consumers), len(self.products)),
        )

    def counts(self, aspect: str | None = None) -> dict[str, int]:
        """How many consumers, products, sessions, ratings and judgments the aspect has."""
        if self.descriptive:
            people = {f"{key}s": self.ratings[key].nunique() for key in ("consumer", "session")}
            return people | {"products": len(self.tasted), "ratings": 0, "judgments": 0}
        rated = self.rated(aspect)
        return {f"{key}s": rated[key].nunique() for key in ("consumer", "product", "session")} | {
            "ratings": len(rated),
            "judgments": count_judgments(self.coded(aspect)),
        }

    def summary(self, aspect: str | None = None) -> dict[str, Any]:
        """What `palate inspect --json` prints."""
        aspect = self.aspect(aspect)
        rated = self.rated(aspect).set_index("product")[aspect] if aspect else pd.Series(dtype=float)
        return self.counts(aspect) | {
            "aspect": aspect,
            "mean_rating": float(rated.mean()) if aspect else None,
            "product_means": rated.groupby(level=0).mean().to_dict(),
            "aspects": list(self.aspects),
            "descriptors": self.descriptors,
            "factors": self.factors,
            "just_about_right": list(self.jar),
            "check_all_that_apply": list(self.cata),
            "intensities": list(self.intensities),
            "other_answers": list(self.questionnaire.columns(Measure.OTHER)),
            "weight": None if self.weights is None else self.weights.columns[0],
            "demographics": list(self.consumers.columns),
            "experts": self.experts["expert"].nunique(),
            "competitors": list(self.roles.competitors),
            "control": self.roles.control,
            "warnings": list(self.warnings),
        }


def is_factor(column: pd.Series) -> bool:
    """Text is a factor, and so are numbers that take a few recurring values."""
    values = column.nunique()
    if not pd.api.types.is_numeric_dtype(column):
        return values > 0
    return 0 < values <= min(MOST_FACTOR_VALUES, column.count() / 2)
