"""Palate's figures for what `record.R` records. Run it for the largest gaps: `python -m tests.reference.figures`."""

from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import t as student

import palate
from palate.insights.cata.statistics import cata, correspondence
from palate.insights.league import league, outcome, product_test, ranking_test
from palate.insights.liking import liking
from palate.insights.panel.sensory_map import sensory_map
from palate.insights.sensory.profile import profile
from palate.insights.topline.subgroups import subgroups
from palate.stats.letters import Letters
from palate.stats.significance import kish

HERE = Path(__file__).parent
TERMS = ["fresh", "dry", "nutty", "salty"]
RELATIVE = ("F", "error", "Friedman", "Cochran")
"""A method with one of these words in its name has its gap in percent of R's figure."""


def consumer_test(table):
    people = table[["consumer", "region", "weight"]].drop_duplicates()
    ratings = table.drop(columns=["region", "weight"])
    study = palate.build_study(
        ratings, None, None, people, cata=TERMS, weight="weight", scales={"liking": (1, 9)}
    )
    estimate, raw, ticks = liking(study), league(study).raw, cata(study)
    names, fit = estimate.products, estimate.adjusted
    pairs = {f"{names[a]}-{names[b]}": (a, b) for a, b in combinations(range(len(names)), 2)}

    def by_pair(matrix):
        return {name: matrix[pair] for name, pair in pairs.items()}

    def errors(covariance):
        own = np.diag(covariance.matrix)
        return by_pair(np.sqrt(np.maximum(own[:, None] + own - 2 * covariance.matrix, 0)))

    tasters = table.drop_duplicates(["consumer", "product"]).groupby("product")["weight"]
    error = (raw["95% high"] - raw["Mean"]) / student.ppf(
        0.975, tasters.agg(lambda own: kish(own.to_numpy()))[raw.index] - 1
    )
    two = ratings[ratings["product"].isin(["A", "B"])][["consumer", "product", "liking"]]
    paired = outcome(palate.build_study(two, ranked=True))
    figures = {
        ("plain mean",): raw["Mean"],
        ("top two boxes",): raw["Top two boxes (%)"],
        ("error of a mean", "error of a mean, not all tasted"): error,
        ("F", "F with replicates", "F, consumers random", "weighted F", "weighted F, Wald"): {
            "product": product_test(study).f
        },
        ("adjusted mean",): estimate.means,
        ("difference", "difference, consumers random", "weighted difference"): by_pair(
            np.subtract.outer(*[fit.means] * 2)
        ),
        ("error of a difference",): errors(fit.pooled),
        ("weighted error", "weighted error, not all tasted"): errors(fit.by_person),
        ("Tukey", "Tukey, multcomp"): by_pair(estimate.apart),
        ("LSD",): by_pair(liking(replace(study, letters=Letters("lsd"))).apart),
        ("subgroup F",): {each.demographic: each.test.f for each in subgroups(study)},
        ("Friedman",): {"product": ranking_test(study).statistic},
        ("Cochran",): ticks.tests["Q"],
        ("correspondence",): dict(zip("12", correspondence(ticks).shown, strict=True)),
        ("paired preference",): {"A-B": paired.p if paired else np.nan},
        ("weighted CATA share",): _by_name(ticks.shares),
    }
    return {method: values for methods, values in figures.items() for method in methods}


def trained_panel(table):
    study = palate.build_study(None, experts=table)
    found = profile(study)
    tests = dict.fromkeys(
        ["profile F", "profile F, mixed", "profile F, mixed, unbalanced"], found.tests["F of products"]
    )
    return tests | {
        "profile mean": _by_name(found.means),
        "profile difference": _by_name(found.means - found.means.iloc[0]),
        "PCA": dict(zip("12", sensory_map(study).shown, strict=True)),
    }


def method(kind, table):
    """Of a kind without a winner, from what `palate analyze` writes."""
    study = palate.read_study(table, kind={"control": "difference-from-control"}.get(kind, kind))
    found = palate.answer(study)
    tables, summary = found.tables, found.summary()
    axes = dict(zip("12", summary.get("explained", ()), strict=False))
    match kind:
        case "shelf-life":
            ages = tables["shelf_life"].set_index(tables["shelf_life"]["rejected"].astype(str))
            ends = {
                "shelf life": ages["time"],
                "shelf life, low": ages["low"],
                "shelf life, high": ages["high"],
            }
            return ends | {"change with age": tables["change"].set_index("attribute")["change"]}
        case "control":
            own = tables["control"].set_index("product")
            return {"difference from control": own["difference"], "Dunnett's bound": own["low"]}
        case "rata":
            return {"RATA F": tables["attributes"].set_index("attribute")["F"], "RATA map": axes}
        case "comments":
            return {
                "map of comments": axes,
                "lift of a term": tables["terms"].groupby("term")["lift"].first(),
            }
        case "sorting" | "napping":
            name, places = "MCA" if kind == "sorting" else "MFA", tables["product_map"].set_index("product")
            values = dict(zip("12", summary["eigenvalues"], strict=True))
            return {f"{name} eigenvalue": values, f"{name} share": axes, f"{name} place": places["x"].abs()}
        case "tds" | "tcata":
            own = tables["temporal"].query("time == 5")
            return {"share at a time": own["share"].set_axis(own["product"] + " " + own["attribute"])}
    own = tables["features"].query("attribute == 'sweet'").set_index("product").iloc[:, 1:]
    tests = found.finding("Peaks and areas").details["Attribute tests"]["F of products"].filter(like="sweet")
    return {
        "curve's feature": _by_name(own.rename(columns={"time_to_peak": "time"})),
        "F of a curve's feature": tests.rename(lambda name: name.split()[0]),
    }


def _by_name(table):
    return {f"{column} {product}": value for (product, column), value in table.stack().items()}


@cache
def figures(design):
    table = pd.read_csv(HERE / "designs" / f"{design}.csv")
    if "Consumer" in table:
        return method(design.removesuffix("_weighted").replace("_", "-"), table)
    return trained_panel(table) if "expert" in table else consumer_test(table)


def comparison():
    """The record, with Palate's figure beside each of R's, and their gap."""
    record = pd.read_csv(HERE / "record.csv", dtype={"term": str})
    ours = [float(figures(design)[method][term]) for design, method, term in record.iloc[:, :3].to_numpy()]
    relative = record["method"].map(lambda name: bool(set(name.replace(",", "").split()) & set(RELATIVE)))
    return record.assign(
        palate=ours, gap=(record["value"] - ours).abs() * np.where(relative, 100 / record["value"], 1)
    )


if __name__ == "__main__":
    print(comparison().groupby("method", sort=False)["gap"].agg(["size", "max"]).round(4).to_string())
