"""Labels for questions, attributes, products and coded answers: from a codebook, or as the user typed them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from palate.errors import InputError, listing
from palate.reading.corrections import Corrections, Role
from palate.reading.roles.plan import Plan
from palate.reading.table.column import Column
from palate.reading.table.table import Table
from palate.reading.vocabulary import fold, has, kind
from palate.study.study import Study

_LISTED = re.compile(r"(-?\d+)\s*[=:]\s*(.+?)\s*(?=[,;|\n]\s*-?\d+\s*[=:]|$)")
_CODE, _LABEL = "codes?|values?|valeurs?|valor|wert|codigo", r"labels?|libelles?|etiquetas?|meaning|bedeutung"


@dataclass(frozen=True)
class Codebook:
    """`names` has a label by heading or product, and `levels` one by heading and code. Every key is folded."""

    names: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def with_typed(self, corrections: Corrections) -> "Codebook":
        levels = {column: dict(own) for column, own in self.levels.items()}
        for key, label in corrections.rename_level.items():
            column, _, code = key.rpartition(":")
            if re.fullmatch(r"-?[\d.]+", code.strip()):
                levels.setdefault(fold(column), {})[fold(code)] = label
        typed = {fold(old): new.strip() for old, new in corrections.label.items() if new.strip()}
        return Codebook({**self.names, **typed}, levels)

    def name(self, old: str) -> str:
        return self.names.get(fold(old), old)

    def explaining(self, table: Table) -> Table:
        """A heading such as `Q5` holds what its label says."""
        kinds = [column.kind or kind(self.names.get(fold(column.name), "")) for column in table.columns]
        pairs = zip(table.columns, kinds, strict=True)
        return replace(
            table, columns=[c if c.kind == meant else replace(c, kind=meant) for c, meant in pairs]
        )

    def decoded(self, table: pd.DataFrame) -> pd.DataFrame:
        """Facts about people or products, with labels in place of codes. A code without one stays, as text."""
        columns = {}
        for name, column in table.items():
            if labels := self.levels.get(fold(str(name))) or self.levels.get(fold(self.name(str(name)))):
                codes = column.dropna().map(lambda code: f"{code:g}" if isinstance(code, float) else code)
                if codes.map(fold).isin(labels).mean() > 0.5:
                    columns[str(name)] = codes.map(lambda code, labels=labels: labels.get(fold(code), code))
        return table.assign(
            **{name: each.reindex(table.index).astype("str") for name, each in columns.items()}
        )

    def applied(self, study: Study, product_column: str = "") -> Study:
        """The study under these names. The `levels` of `product_column` name its products."""
        products = {
            old: self.names.get(fold(old)) or self.levels.get(fold(product_column), {}).get(fold(old), old)
            for old in study.products.index
        }
        answers = self._renamed(
            study.ratings.columns, study.ratings.columns[:3].append(pd.Index(["position"]))
        )
        described = self._renamed(
            [*study.description.columns, *study.experts.columns[:3]], study.experts.columns[:3]
        )
        people = self._renamed(study.consumers.columns, ())
        _require_distinct(products)
        if not self.levels and all(
            old == new for each in (products, answers, described, people) for old, new in each.items()
        ):
            return study
        ratings, experts = (
            each.assign(product=each["product"].map(products).astype("str"))
            for each in (study.ratings, study.experts)
        )
        return replace(
            study,
            ratings=ratings.rename(columns=answers),
            experts=experts.rename(columns=described),
            products=self.decoded(study.products).rename(index=products, columns=described),
            consumers=self.decoded(study.consumers).rename(columns=people),
            aspects=tuple(answers[each] for each in study.aspects),
            jar=tuple(answers[each] for each in study.jar),
            cata=tuple(answers[each] for each in study.cata),
            intensities=tuple(answers[each] for each in study.intensities),
            ideals={answers[own]: answers[ideal] for own, ideal in study.ideals.items()},
            scales={answers[each]: ends for each, ends in study.scales.items()},
            explain_only=tuple(described[each] for each in study.explain_only),
        )

    def _renamed(self, columns: Iterable[str], keys: Iterable[str]) -> dict[str, str]:
        names = {name: self.name(name) for name in columns}
        names |= {key: key for key in keys if key in names}
        _require_distinct(names)
        return names


def _require_distinct(names: Mapping[str, str]) -> None:
    labels = pd.Series(names, dtype=object)
    if len(twins := labels[labels.duplicated(keep=False)]):
        raise InputError(f"{listing(twins.index)} would have the same label. Give each one of its own.")


def is_codebook(plan: Plan) -> bool:
    """Whether the headings are those of one: questions, their codes, and labels."""
    headed = [any(has(words, column.heading) for column in plan.columns) for words in (_CODE, _LABEL)]
    return all(headed) and len(plan.columns) <= 6 and plan.columns[0].kind == "attribute"


def read_codebook(plan: Plan) -> Codebook:
    """Read labels from a row per code, or a row per question with a cell such as `1 = North; 2 = South`."""
    plan.layout = "long"
    plan.check_names()
    plan.assign(Role.ATTRIBUTE, *([] if plan.having(Role.ATTRIBUTE) else plan.free()[:1]))
    coded = [
        c for c in plan.free() if any(map(_LISTED.match, c.labels)) or (c.scored and has(_CODE, c.heading))
    ]
    coded += [c for c in plan.free() if c.scored or (has(_CODE, c.heading) and not has(_LABEL, c.heading))]
    plan.assign(Role.VALUE, *([] if plan.having(Role.VALUE) else coded[:1]))
    plan.assign(Role.CATEGORY, *(column for column in plan.free() if not column.scored and column.labels))
    plan.assign(Role.IGNORE, *plan.free())
    texts, codes = plan.having(Role.CATEGORY), next(iter(plan.having(Role.VALUE)), None)
    questions = pd.Series(plan.having(Role.ATTRIBUTE)[0].text).replace("", None).ffill().fillna("").map(fold)
    levels: dict[str, dict[str, str]] = {}
    if codes and any(map(_LISTED.match, codes.labels)):
        levels = {key: dict(_LISTED.findall(text)) for key, text in zip(questions, codes.text, strict=True)}
    elif codes and texts:
        labels = _label_column(plan, texts, codes)
        texts.remove(labels)
        for key, code, label in zip(questions, codes.text, labels.text, strict=True):
            levels.setdefault(key, {}).update({fold(code): label} if code and label else {})
    names = {key: name for key, name in zip(questions, texts[0].text, strict=True) if name} if texts else {}
    if not names and not any(levels.values()):
        raise plan.notes.refusal(
            "There are no labels. A codebook has columns for the question, the code and its label."
        )
    return Codebook(names, levels)


def _label_column(plan: Plan, texts: list[Column], codes: Column) -> Column:
    """The codes' labels follow them; the question's own label comes before."""
    return next((c for c in texts if plan.columns.index(c) > plan.columns.index(codes)), texts[-1])
