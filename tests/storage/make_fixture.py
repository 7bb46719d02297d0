"""Save a small simulated study in today's format, with the results that every later release must find in it.

Run `python -m tests.storage.make_fixture` once for each new format version. Never replace the files
of a version that has been released.
"""

import json
from dataclasses import replace

import palate
from palate.insights.comparison.cross_validation import compare
from palate.storage import FORMAT_VERSION, Project
from tests.storage.files import fixture, results


def project():
    """It has a record of every stored class, a current analysis and one that is out of date."""
    market = palate.simulate(36, seed=1, products=6, per_session=5, distance=1.5, spread=0.1).study
    study = palate.build_study(
        market.ratings.drop(columns="tenderness"),
        market.products[["breed", "ageing", "intramuscular fat"]].reset_index(),
        market.experts[market.experts["expert"] < "E03"][["expert", "product", "tender", "greasy"]],
        market.consumers.reset_index(),
        explain_only=["breed"],
        name=market.name,
        simulated=True,
    )
    pooled = palate.analyze(study).renamed(["Rich", "Lean"])
    excluded = palate.Exclusions(experts=("E02",), only={"sex": ("Female",)})
    earlier = palate.analyze(study, "flavour", method="tree", kernel="rbf", exclusions=excluded)
    comparison = compare(study, protocol="2-fold", workers=1)
    return replace(Project(study).holding(pooled).holding(earlier), comparisons=(comparison,))


def findings(project):
    return {aspect: results(analysis) for aspect, analysis in project.analyses.items()} | {
        "study": {"product_means": project.study.summary()["product_means"]},
        "comparison": {"error": project.comparisons[0].table["error"].tolist()},
    }


if __name__ == "__main__":
    made, path = project(), fixture(FORMAT_VERSION)
    palate.save(made, path)
    rounded = json.loads(json.dumps(findings(made)), parse_float=lambda text: round(float(text), 8))
    path.with_suffix(".json").write_text(json.dumps(rounded) + "\n")
    print(f"{path}: {path.stat().st_size:,} bytes")
