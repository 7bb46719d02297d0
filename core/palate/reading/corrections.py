"""The user's overrides of the reader's guesses. Each has one name, as a keyword, a JSON key and a flag.

The command line builds its flags from these fields, so this module imports nothing slow.
"""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields, replace
from enum import StrEnum
from typing import Any, Self

from palate.errors import InputError, listing

TABLES = ("ratings", "products", "experts", "consumers", "cata", "codebook")
NONE = "none"
"""As a weight, a competitor or an ideal: there is none."""
LAYOUTS = {
    "long": "A row per serving",
    "attribute-rows": "A row per attribute, with one column of values",
    "consumer-rows": "A row per consumer",
    "expert-rows": "A row per expert, with products in the headings",
    "product-rows": "A row per product",
    "servings": "A row per consumer, naming each product beside its answers",
    "best-worst": "Products offered, then the best and the worst",
    "choices": "First choice, second choice and so on",
    "preference": "The product that each person preferred",
    "winner-loser": "A row per comparison, with its winner and loser",
    "monadic": "A row per consumer, who tasted one product",
    "transposed": "A column for each, with the attributes in rows",
}
TABLE_LAYOUTS = {
    "ratings": tuple(layout for layout in LAYOUTS if layout not in ("expert-rows", "transposed")),
    "products": ("product-rows", "attribute-rows", "transposed"),
    "experts": ("long", "attribute-rows", "expert-rows", "transposed"),
    "consumers": ("consumer-rows", "attribute-rows", "transposed"),
    "cata": ("long", "consumer-rows"),
    "codebook": ("long",),
    "difference": (),
    "curves": ("long", "wide"),
}
"""By table. The last two are what the main file is read as in those kinds of study."""


class Role(StrEnum):
    """What a column holds: its name in a flag, its caption on a page, and the tables that can have it."""

    CONSUMER = "consumer", "Consumer", "ratings", "consumers", "cata", "difference"
    EXPERT = "expert", "Expert", "experts"
    PRODUCT = "product", "Product", "ratings", "products", "experts", "cata", "difference"
    SESSION = "session", "Session", "ratings"
    REPLICATE = "replicate", "Replicate", "ratings", "experts"
    POSITION = "position", "Serving order", "ratings"
    RATING = "rating", "Rating", "ratings"
    TRAIT = "trait", "Trait", "experts"
    JAR = "jar", "JAR (just about right)", "ratings"
    CATA = "cata", "CATA (ticked or not)", "ratings", "cata"
    INTENSITY = "intensity", "Perceived intensity", "ratings", "cata"
    IDEAL = "ideal", "Ideal intensity", "ratings"
    OTHER = "other", "Another answer", "ratings"
    CORRECT = "correct", "Right or wrong", "difference"
    ANSWER = "answer", "The sample chosen", "difference"
    KEY = "key", "The right sample", "difference"
    COUNT = "count", "Number of answers", "difference"
    LABEL = "label", "The curve's class", "curves"
    CURVE = "curve", "Names the curve", "curves"
    TIME = "time", "Time, or age", "ratings", "experts", "curves"
    STOP = "stop", "Time of stopping", "ratings", "experts"
    COMMENT = "comment", "Comments, to analyse", "ratings", "experts", "cata"
    DESCRIPTOR = "descriptor", "Describes the product", "ratings", "products", "experts"
    DEMOGRAPHIC = "demographic", "Describes the consumer", "ratings", "consumers"
    CATEGORY = "category", "Describes it, as text", "products", "consumers", "codebook"
    OPTION = "option", "Product offered", "ratings"
    BEST = "best", "Best pick", "ratings"
    WORST = "worst", "Worst pick", "ratings"
    ATTRIBUTE = "attribute", "Names the attribute", *TABLES
    VALUE = "value", "Holds the values", *TABLES, "curves"
    PERSONAL = "personal", "Personal, dropped", *TABLES, "difference"
    IGNORE = "ignore", "Left out", *TABLES, "difference", "curves"

    caption: str
    tables: tuple[str, ...]

    def __new__(cls, name: str, caption: str = "", *tables: str) -> Self:
        role = str.__new__(cls, name)
        role._value_, role.caption, role.tables = name, caption, tables
        return role


ROLES = {table: tuple(role for role in Role if table in role.tables) for table in TABLE_LAYOUTS}
SHORTHANDS = {
    f"{role}_column": role for role in ("consumer", "product", "session", "rating", "jar", "cata", "ignore")
}
"""`product_column=["Cider", "Temperature"]` is short for giving both columns the role `product`."""


CONTROLS = {
    "sheet": "Sheets",
    "header_line": "Headings on line",
    "last_line": "Last line of the table",
    "layout": "Layout",
    "role": "What each column holds",
    "skip_line": "Lines to leave out",
    "keep_line": "Lines to keep as data",
    "missing": "Marks for a gap",
    "off_scale": "Values off the scale",
    "confirm": "That is right",
    "word": "Numbers for words",
    "encoding": "Encoding",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "aspect": "Main rating",
    "skip_sheet": "Sheets to leave out",
    "scores": "The numbers are",
    "scale": "Ends of the scale",
    "no_preference": "Answers that mean no preference",
    "best": "Liked most",
    "reverse": "Scales to turn round",
    "duplicates": "A serving rated twice",
    "repeated_ids": "Ids that come again",
    "explain_only": "Explain only",
    "map_product": "Pair the products",
    "map_consumer": "Pair the consumers",
    "pairs": "Suggested pairs of ids",
    "rename_product": "Respell a product",
    "rename_level": "Merge or respell a level",
    "keep_spellings": "Keep similar spellings apart",
    "names": "Ids that are names",
    "label": "Label a question, attribute or product",
    "weight": "Weight by",
    "ideal": "The product that is each person's ideal",
    "competitor": "Competitors",
    "control": "Control",
    "kind": "Kind of study",
    "experts_kind": "What the experts did",
    "term": "Merge or drop a term",
    "language": "Language of the comments",
    "test": "Test",
    "trim_zeros": "Trim closing zeros",
    "profile": "The ratings file is a trained panel's profile",
}
"""The label of each correction's control on the Data page."""
OF_ANY_TABLE = frozenset(
    ("kind", "skip_sheet", "sheet", "header_line", "last_line", "role", "skip_line", "keep_line", "missing", "word",
     "confirm", "encoding", "separator", "decimal")
)  # fmt: skip
"""The corrections that say where a table is and how its cells are written."""
_NAMING = dict.fromkeys(
    ("role", "off_scale", "aspect", "best", "reverse", "weight", "label", "explain_only"), ""
)
_NAMING |= {"missing": "=", "scale": "=", "rename_level": ":"}
"""The corrections that name a column, with the mark that ends its name."""
_SCALE = re.compile(r"\s*([+-]?\d+(?:\.\d+)?)\s*(?:[-–:,]|\.\.|to)\s*([+-]?\d+(?:\.\d+)?)\s*")


def _about(shape: type, metavar: str, text: str, of: type = str) -> dict[str, Any]:
    """How an option is given: one value (`str`), several (`tuple`), pairs (`dict`) or a switch (`bool`)."""
    return {"shape": shape, "metavar": metavar, "help": text, "of": of}


def _one(metavar: str, text: str, of: type = str) -> Any:
    return field(default=None, metadata=_about(str, metavar, text, of))


def _choice(choices: tuple[str, ...], text: str) -> Any:
    return field(default=None, metadata=_about(str, "|".join(choices), text) | {"choices": choices})


def _several(metavar: str, text: str, of: type = str) -> Any:
    return field(default=(), metadata=_about(tuple, metavar, text, of))


def _pairs(metavar: str, text: str, of: type = str, choices: tuple[str, ...] = ()) -> Any:
    return field(default_factory=dict, metadata=_about(dict, metavar, text, of) | {"choices": choices})


def _switch(text: str) -> Any:
    return field(default=False, metadata=_about(bool, "", text))


@dataclass(frozen=True)
class TableCorrections:
    """How one table is read. Outside the ratings, the names start with the table's: `products_sheet`."""

    sheet: tuple[str, ...] = _several("NAME", "the sheet to read; several are read as one table")
    header_line: int | None = _one("N", "the line that holds the headings; 0 if there is none", int)
    last_line: int | None = _one("N", "the last line of the table", int)
    layout: str | None = _one("NAME", ", ".join(TABLE_LAYOUTS["ratings"]))
    role: Mapping[str, str] = _pairs("COLUMN=ROLE", ", ".join(ROLES["ratings"]))
    skip_line: tuple[int, ...] = _several("N", "leave this line out", int)
    keep_line: tuple[int, ...] = _several("N", "this line is data, though it looks like a summary", int)
    missing: tuple[str, ...] = _several(
        "TEXT", "this text or number marks a gap; COLUMN=NUMBER for one column"
    )
    off_scale: Mapping[str, str] = _pairs(
        "COLUMN=gap|keep", "what to do with this column's values off its scale", choices=("gap", "keep")
    )
    confirm: tuple[str, ...] = _several("KEY", "the reading that this question asked about is right")
    word: Mapping[str, float] = _pairs("TEXT=NUMBER", "read this answer as that number", float)
    encoding: str | None = _one("NAME", "of a text file, such as utf_8, utf_16 or cp1252")
    separator: str | None = _one("NAME", "comma, semicolon, tab, bar or space")
    decimal: str | None = _choice((".", ","), "the decimal mark")

    def check(self, table: str) -> None:
        """Refuse a layout or a role that a table of this sort cannot have."""
        _require_among("layout", filter(None, [self.layout]), TABLE_LAYOUTS[table])
        _require_among("role", self.role.values(), ROLES[table])


_UNSET = TableCorrections()


@dataclass(frozen=True)
class Corrections:
    """Every override. Make one with `Corrections.of(**options)`; `options()` gives plain JSON back."""

    tables: Mapping[str, TableCorrections] = field(
        default_factory=lambda: dict.fromkeys(TABLES, TableCorrections())
    )
    aspect: str | None = _one("NAME", "what was rated, such as flavour (default: overall liking)")
    skip_sheet: tuple[str, ...] = _several("NAME", "leave this sheet out")
    scores: str | None = _choice(("ratings", "ranks", "ranks-from-0"), "what the numbers are")
    scale: tuple[str, ...] = _several("[ASPECT=]LOW-HIGH", "the ends of the rating scale, such as 1-9")
    no_preference: tuple[str, ...] = _several("TEXT", "this answer means that neither product is preferred")
    best: Mapping[str, str] = _pairs(
        "[ASPECT=]high|low", "the end of the scale that is liked most", choices=("high", "low")
    )
    reverse: tuple[str, ...] = _several("ASPECT", "turn this one aspect's scale round")
    duplicates: str | None = _choice(("average", "first", "last"), "what to keep of a serving rated twice")
    repeated_ids: str | None = _choice(
        ("same", "different"), "whether an id that comes again is the same person"
    )
    explain_only: tuple[str, ...] = _several("COLUMN", "a product column that is charted, but not modelled")
    map_product: Mapping[str, str] = _pairs("ID=RATED", "another table's product is this rated one")
    map_consumer: Mapping[str, str] = _pairs("ID=RATED", "the same for a consumer")
    pairs: str | None = _choice(("accept", "reject"), "the suggested pairs of ids, such as P01 and 1")
    rename_product: Mapping[str, str] = _pairs("OLD=NEW", "respell a product in the ratings")
    rename_level: Mapping[str, str] = _pairs("COLUMN:OLD=NEW", "respell or merge a level, as in Sex:F=female")
    keep_spellings: bool = _switch("ids that differ in case, accents or spaces stay apart")
    names: str | None = _choice(("keep", "replace"), "ids that may be people's names")
    label: Mapping[str, str] = _pairs("OLD=NEW", "what to call a question, attribute or product everywhere")
    weight: str | None = _one("COLUMN", "the consumers' survey weights, or none")
    ideal: str | None = _one("PRODUCT", "the rows that describe each person's ideal, or none")
    competitor: tuple[str, ...] = _several(
        "PRODUCT", "products that are not yours, and are never advised; or none"
    )
    control: str | None = _one("PRODUCT", "the product that yours must beat")
    kind: str | None = _one(
        "KIND", "such as liking, profile, shelf-life or tds (by default as the file shows)"
    )
    experts_kind: str | None = _one("KIND", "the same for --experts, such as profile, sorting or comments")
    term: Mapping[str, str] = _pairs("OLD=NEW", "count this term of the comments as that one; OLD= drops it")
    language: str | None = _choice(
        ("en", "fr", "es", "de"), "of the comments (by default as their words show)"
    )
    test: str | None = _choice(("triangle", "tetrad", "duo-trio", "2-afc", "3-afc"), "of a difference test")
    trim_zeros: bool = _switch("the zeros that end a curve are padding")
    profile: bool = _switch("the ratings file holds a trained panel's profile, and there are no consumers")

    @classmethod
    def of(cls, **options: Any) -> Self:
        given = {name: value for name, value in options.items() if value is not None}
        for name, role in SHORTHANDS.items():
            if columns := given.pop(name, ()):
                columns = [columns] if isinstance(columns, str) else columns
                given["role"] = {**given.get("role", {}), **dict.fromkeys(columns, role)}
        if isinstance(ends := given.get("scale"), tuple | list) and ends and not isinstance(ends[0], str):
            given["scale"] = "-".join(map(str, ends))
        if unknown := [name for name in given if name not in OPTIONS]:
            raise InputError(
                f"There is no correction called {listing(unknown)}. See docs/data.md for the list."
            )
        values: dict[str | None, dict[str, Any]] = {table: {} for table in (None, *TABLES)}
        for name, value in given.items():
            table, option = OPTIONS[name]
            values[table][option.name] = _checked(name, value, table, option)
        return cls({table: TableCorrections(**values[table]) for table in TABLES}, **values[None])

    def options(self) -> dict[str, Any]:
        """The overrides that are set."""
        options = {}
        for name, (table, option) in OPTIONS.items():
            value = getattr(self.tables.get(table, _UNSET) if table else self, option.name)
            if value is not None and value is not False and value not in ((), {}):
                options[name] = list(value) if isinstance(value, tuple) else value
        return options

    def __hash__(self) -> int:
        return hash(repr(self.options()))

    def of_experts(self) -> Self:
        """For a main file that holds a profile: the corrections that have no table's name are then its own."""
        ratings, experts = self.tables["ratings"], self.tables["experts"]
        as_expert = {Role.CONSUMER: Role.EXPERT, Role.RATING: Role.TRAIT, Role.INTENSITY: Role.TRAIT}
        as_expert |= {Role.SESSION: Role.REPLICATE, Role.POSITION: Role.IGNORE}
        own = replace(
            ratings,
            role={name: as_expert.get(Role(role), role) for name, role in ratings.role.items()},
            layout=ratings.layout and ratings.layout.replace("consumer", "expert"),
        )
        both = Corrections({**self.tables, "experts": own}).plus(
            **Corrections({"experts": experts}).options()
        )
        return replace(self, tables={**both.tables, "ratings": TableCorrections()})

    def under(self, names: Mapping[str, str]) -> Self:
        """With each column called by its name in the table, where it was given by another in `names`, casefolded."""

        def own(text: str, mark: str = "") -> str:
            name, sign, rest = text.rpartition(mark) if mark else (text, "", "")
            return names.get(name.strip().casefold(), name) + sign + rest

        options = self.options()
        for name, value in options.items():
            if (option := OPTIONS[name][1].name) in _NAMING:
                mark = _NAMING[option]
                if isinstance(value, dict):
                    options[name] = {own(key, mark): each for key, each in value.items()}
                else:
                    options[name] = (
                        [own(each, mark) for each in value] if isinstance(value, list) else own(value)
                    )
        return self.of(**options)

    def changed(self, **options: Any) -> Self:
        """Put these overrides in place of those of the same name. None goes back to the guess."""
        return self.of(**self.options() | options)

    def plus(self, **options: Any) -> Self:
        """Like `changed`, but lists and pairs are added to."""
        current, options = self.options(), options | self.of(**options).options()
        for name in options.keys() & current.keys():
            if isinstance(options[name], list):
                options[name] = current[name] + options[name]
            elif isinstance(options[name], dict):
                options[name] = current[name] | options[name]
        return self.changed(**options)


def option_name(table: str, name: str) -> str:
    return name if table == "ratings" else f"{table}_{name}"


OPTIONS: dict[str, tuple[str | None, Field[Any]]] = {
    **{option_name(table, f.name): (table, f) for table in TABLES for f in fields(TableCorrections)},
    **{f.name: (None, f) for f in fields(Corrections) if f.metadata},
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def flags(options: Mapping[str, Any], powershell: bool = os.name == "nt") -> str:
    """The options as they are typed in a shell."""
    return " ".join(quoted(word, powershell) for word in arguments(options))


def arguments(options: Mapping[str, Any]) -> list[str]:
    """The options as the words of a command, unquoted."""
    words = []
    for name, value in options.items():
        if value is True:
            words.append(flag(name))
            continue
        for text in typed(value):
            # A value that starts with a dash would be taken for another flag.
            words += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    return words


def typed(value: Any) -> list[str]:
    """An option's value as one text for each time that its flag is given."""
    if isinstance(value, Mapping):
        return [f"{key}={item}" if key else str(item) for key, item in value.items()]
    return list(map(str, value if isinstance(value, list | tuple) else [value]))


def quoted(word: str, powershell: bool) -> str:
    """One argument, in a form that a POSIX shell and PowerShell both read, wherever there is such a form."""
    if re.fullmatch(r"[\w./][\w./=:-]*|--[\w=-]+", word):
        return word
    if not re.search("['‘’‚‛\"]", word):
        return f"'{word}'"
    if not re.search(r'["“”„$`!\\]', word):
        return f'"{word}"'
    # Windows PowerShell hands a double quote to a program only if a backslash precedes it.
    escaped = re.sub("['‘’‚‛]", r"\g<0>\g<0>", re.sub(r'(\\*)"', r'\1\1\\"', word))
    return f"'{escaped}'" if powershell else shlex.quote(word)


def split_scale(text: str) -> tuple[str, tuple[float, float]]:
    """The aspect, if one is named, and the ends in `flavour=1-9`."""
    aspect, _, ends = text.rpartition("=")
    if not (found := _SCALE.fullmatch(ends)) or float(found[1]) >= float(found[2]):
        raise InputError(f'"{text}" is not a scale. Give its lowest and highest value, as in 1-9.')
    return aspect, (float(found[1]), float(found[2]))


def _checked(name: str, value: Any, table: str | None, option: Field[Any]) -> Any:
    shape, of = option.metadata["shape"], option.metadata["of"]
    try:
        if shape is dict:
            value = {"": value} if isinstance(value, str) and has_optional_key(option) else value
            value = {str(key): of(item) for key, item in dict(value).items()}
        elif shape is tuple:
            value = tuple(dict.fromkeys(map(of, [value] if isinstance(value, str | int | float) else value)))
        else:
            value = bool(value) if shape is bool else of(value)
    except (TypeError, ValueError):
        raise InputError(f'{flag(name)} takes {option.metadata["metavar"]}, not "{value}".') from None
    by_table: Any = {"layout": TABLE_LAYOUTS, "role": ROLES}.get(option.name)
    choices = option.metadata.get("choices")
    if by_table and table:  # what the main file can take is known only once its kind is
        tables = ("ratings", "experts", "difference", "curves") if table == "ratings" else (table,)
        choices = tuple(dict.fromkeys(each for own in tables for each in by_table[own]))
    if choices:
        value = value.lower() if name == "test" else value
        _require_among(name, value.values() if shape is dict else [value], choices)
    return value


def _require_among(name: str, items: Iterable[str], choices: Sequence[str]) -> None:
    if wrong := [item for item in items if item not in choices]:
        remedy = f"Choose from {listing(choices, 20)}" if choices else "Leave it out"
        raise InputError(f"{flag(name)} cannot be {listing(wrong)}. {remedy}.")


def has_optional_key(option: Field[Any]) -> bool:
    """Whether a pair may come without its left side, and then holds for every column."""
    return str(option.metadata["metavar"]).startswith("[")
