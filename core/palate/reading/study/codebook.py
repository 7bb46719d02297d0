"""Labels for questions, attributes, products and coded answers: from a codebook, or as the user typed them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from palate.errors import InputError, listing
from palate.reading.corrections import Corrections, Role
from palate.reading.files.spss import Dictionary
from palate.reading.roles.plan import TablePlan
from palate.reading.table.column import Column
from palate.reading.table.numbers import number
from palate.reading.table.table import Table
from palate.reading.table.value_labels import distinct
from palate.reading.vocabulary import SESSION_KINDS, fold, has, kind
from palate.study.questionnaire import ANSWERS, Measure, Questionnaire
from palate.study.study import Study

_LISTED = re.compile(r"(-?\d+)\s*[=:]\s*(.+?)\s*(?=[,;|\n]\s*-?\d+\s*[=:]|$)")
_CODE = "codes?|values?|valeurs?|valor|wert|codigo"
_LABEL = r"labels?|libelles?|etiquetas?|meaning|bedeutung|levels?"
_KEYS = ("consumer", "product", "food", "code", "id", "position", *SESSION_KINDS)
_OF_PRODUCTS = (Measure.ATTRIBUTE, Measure.DESCRIPTOR)


@dataclass(frozen=True)
class Codebook:
    """Every key is folded.

    Attributes:
        stated: what the files' own codebook calls each heading or product.
        names: what each is to be called, which may also be the user's label or an earlier file's.
        levels: by heading and code, its label.
        products: by code, what the study that is being joined calls each product.
    """

    stated: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    products: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, known: Questionnaire) -> "Codebook":
        """The labels of a study, for a later file that has its codes."""
        facts = known.measuring(*_OF_PRODUCTS, Measure.DEMOGRAPHIC)
        return cls(
            names={
                fold(each.heading): each.column
                for each in (*known.measuring(*ANSWERS), *facts)
                if each.heading
            },
            levels={fold(each.typed): each.labels for each in facts if each.labels},
            products={
                fold(c): name for each in known.measuring(Measure.PRODUCT) for c, name in each.labels.items()
            },
        )

    def plus(self, other: "Codebook") -> "Codebook":
        """With the other's labels, which count for more."""
        return Codebook(
            *(
                {**ours, **theirs}
                for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
            )
        )

    def with_typed(self, corrections: Corrections) -> "Codebook":
        levels = {column: dict(own) for column, own in self.levels.items()}
        by_label = {fold(label): heading for heading, label in self.names.items()}
        for key, label in corrections.rename_level.items():
            column, _, code = key.rpartition(":")
            if np.isfinite(number(code)):
                levels.setdefault(by_label.get(fold(column), fold(column)), {})[_code(code)] = label
        typed = {fold(old): new.strip() for old, new in corrections.label.items() if new.strip()}
        relabelled = {old: typed[fold(new)] for old, new in self.names.items() if fold(new) in typed}
        return replace(self, names={**self.names, **relabelled, **typed}, levels=levels)

    def name(self, old: str) -> str:
        return self.names.get(fold(old), old)

    def explaining(self, table: Table, dictionary: Dictionary) -> Table:
        """A column such as `Q5` holds what its label says, and its codes mean what their labels do."""

        def explained(column: Column) -> Column:
            name, variable = fold(column.name), dictionary.variables.get(column.heading, "")
            label = self.stated.get(name, "")
            key = (
                self.levels.get(name)
                or self.levels.get(fold(label))
                or dictionary.labels.get(column.heading, {})
            )
            meant = column.kind if column.kind in _KEYS else kind(label) or column.kind
            meant = meant or kind(variable) or kind(self.names.get(name, ""))
            same = (meant, label or variable, key) == (column.kind, "", {})
            return column if same else replace(column, kind=meant, alias=label or variable, key=key)

        return replace(table, columns=list(map(explained, table.columns)))

    def applied(self, study: Study, product_column: str, respelt: Mapping[str, str]) -> Study:
        """The study under these names. The `levels` of `product_column` name its products.

        Args:
            respelt: the products that were renamed as they were read, which a later file must follow too.
        """
        coded = {**self.products, **distinct(self.levels.get(fold(product_column), {}))}

        def called(product: str) -> str:
            label = coded.get(fold(product)) or coded.get(_code(product), product)
            return self.names.get(fold(product)) or self.name(label)

        products = {old: called(old) for old in study.products.index}
        answers = self._renamed(study.ratings.columns, [*study.ratings.columns[:3], "position"])
        described = self._renamed(
            [*study.description.columns, *(keys := study.experts.columns.drop(study.traits))], keys
        )
        people = self._renamed(study.consumers.columns, ())
        _require_distinct(products)
        labels = {code: called(code) for code in coded if code not in map(fold, products)}
        labels |= products | {old: called(new) for old, new in respelt.items()}
        earlier = {
            code: name
            for each in study.questionnaire.measuring(Measure.PRODUCT)
            for code, name in each.labels.items()
        }
        labels |= {code: labels.get(name, name) for code, name in earlier.items()}
        labels = {old: new for old, new in labels.items() if old != new}
        questionnaire = Questionnaire(
            tuple(
                replace(each, labels=labels) if each.measure == Measure.PRODUCT else each
                for each in study.questionnaire
            )
        )
        if all(old == new for each in (products, answers, described, people) for old, new in each.items()):
            return replace(study, questionnaire=questionnaire)
        ratings, experts = (
            each.assign(product=each["product"].map(products).astype("str"))
            for each in (study.ratings, study.experts)
        )
        questionnaire = questionnaire.renamed(answers, *ANSWERS).renamed(described, *_OF_PRODUCTS)
        return replace(
            study,
            ratings=ratings.rename(columns=answers),
            experts=experts.rename(columns=described),
            products=study.products.rename(index=products, columns=described),
            consumers=study.consumers.rename(columns=people),
            questionnaire=questionnaire.renamed(people, Measure.DEMOGRAPHIC),
            explain_only=tuple(described[each] for each in study.explain_only),
        )

    def _renamed(self, columns: Iterable[str], keys: Iterable[str]) -> dict[str, str]:
        names = {name: self.name(name) for name in columns}
        names |= {key: key for key in keys if key in names}
        _require_distinct(names)
        return names


def _code(text: str) -> str:
    """`1.0` and `01` are the code 1."""
    return f"{value:.15g}" if np.isfinite(value := number(text)) else fold(text)


def _require_distinct(names: Mapping[str, str]) -> None:
    labels = pd.Series(names, dtype=object)
    if len(twins := labels[labels.duplicated(keep=False)]):
        raise InputError(f"{listing(twins.index)} would have the same label. Give each one of its own.")


def is_codebook(plan: TablePlan) -> bool:
    """Whether the headings are those of one: questions, their codes, and labels."""
    headed = [any(has(words, column.heading) for column in plan.columns) for words in (_CODE, _LABEL)]
    return all(headed) and len(plan.columns) <= 6 and plan.columns[0].kind == "attribute"


def read_codebook(plan: TablePlan) -> Codebook:
    """Read labels from a row per code, or a row per question with a cell such as `1 = North; 2 = South`."""
    plan.layout = "long"
    plan.check_names()
    plan.assign(Role.ATTRIBUTE, *([] if plan.having(Role.ATTRIBUTE) else plan.free()[:1]))
    coded = [
        c
        for c in plan.free()
        if any(map(_LISTED.match, c.labels)) or (_is_numeric(c) and has(_CODE, c.heading))
    ]
    coded += [
        c for c in plan.free() if _is_numeric(c) or (has(_CODE, c.heading) and not has(_LABEL, c.heading))
    ]
    plan.assign(Role.VALUE, *([] if plan.having(Role.VALUE) else coded[:1]))
    plan.assign(
        Role.CATEGORY, *(column for column in plan.free() if not _is_numeric(column) and column.labels)
    )
    plan.assign(Role.IGNORE, *plan.free())
    texts, codes = plan.having(Role.CATEGORY), next(iter(plan.having(Role.VALUE)), None)
    questions = pd.Series(plan.having(Role.ATTRIBUTE)[0].text).replace("", None).ffill().fillna("").map(fold)
    levels: dict[str, dict[str, str]] = {}
    if codes and any(map(_LISTED.match, codes.labels)):
        for key, text in zip(questions, codes.text, strict=True):
            levels.setdefault(key, {}).update({_code(code): label for code, label in _LISTED.findall(text)})
    elif codes and texts:
        labels = _label_column(plan, texts, codes)
        texts.remove(labels)
        for key, code, label in zip(questions, codes.text, labels.text, strict=True):
            levels.setdefault(key, {}).update({_code(code): label} if code and label else {})
    names = {key: name for key, name in zip(questions, texts[0].text, strict=True) if name} if texts else {}
    if not names and not any(levels.values()):
        raise plan.notes.refusal(
            "There are no labels. A codebook has columns for the question, the code and its label."
        )
    return Codebook(names, names, {question: own for question, own in levels.items() if own})


def _is_numeric(column: Column) -> bool:
    """Unlike `Column.scored`, this does not count the labels of a scale."""
    return bool(2 * np.isfinite(column.numbers).sum() > column.filled.sum())


def _label_column(plan: TablePlan, texts: list[Column], codes: Column) -> Column:
    """The codes' labels follow them; the question's own label comes before."""
    return next((c for c in texts if plan.columns.index(c) > plan.columns.index(codes)), texts[-1])
