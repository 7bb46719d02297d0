"""A file that decodes may still contradict itself. That must show on opening, not later on some page."""

from dataclasses import fields

import numpy as np
import pandas as pd

from palate import limits
from palate.analysis import Analysis
from palate.insights.comparison.cross_validation import COLUMNS, HONEST, PROTOCOLS, Comparison
from palate.models.fitted import Setup
from palate.models.suite import MODELS
from palate.reading.corrections import TABLES
from palate.storage.project import Project
from palate.storage.results import Results
from palate.study.build import LARGEST_NUMBER
from palate.study.questionnaire import ANSWERS
from palate.study.study import EXPERT_KEYS, KEYS, Study

VERDICTS = ("one_market", "continuum", "segments", "inconclusive")


def check(project: Project) -> None:
    _check_study(project.study)
    project.study.aspect(project.aspect)
    if project.wave:
        _check_study(project.wave)
    for groups in project.earlier_groups.values():
        members = groups.members["group"]
        _require(
            members.index.is_unique and members.isin(range(len(groups.given_names))).all(), "earlier groups"
        )
    for batch in project.batches:
        _require(
            {"ratings", "experts"} & set(batch.sources) and set(batch.sources) <= set(TABLES), "the files"
        )
    for aspect, analysis in project.analyses.items():
        _require(aspect == analysis.aspect and aspect in project.study.aspects, "the aspect of an analysis")
    for comparison in project.comparisons:
        _require(comparison.aspect in project.study.aspects, "the aspect of a comparison")
        _check_comparison(comparison)


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} cannot be right")


def _check_study(study: Study) -> None:
    ratings, experts = study.ratings, study.experts
    for key, table, most in (
        ("product", study.products, limits.PRODUCTS),
        ("consumer", study.consumers, limits.CONSUMERS),
    ):
        ids = table.index
        _require(
            ids.name == key and ids.dtype == "str" and ids.is_unique and not ids.hasnans, f"the {key}s' ids"
        )
        _require(len(ids) <= most and ratings[key].isin(ids).all(), f"the rated {key}s")
    for table, keys in (
        (ratings, KEYS),
        (experts, list(experts.columns.drop(study.traits).union(EXPERT_KEYS))),
    ):
        _require((table[keys].dtypes == "str").all() and table[keys].notna().all(axis=None), "the keys")
        scores = table.drop(columns=[*keys, *(study.comments if table is ratings else ())])
        _require(table.empty or (scores.dtypes == "float64").all(), "the scores")
    _require((ratings[list(study.comments)].dtypes == "str").all(), "the comments")
    for table in (ratings, experts, study.products, study.consumers):
        _require(set(map(str, table.dtypes)) <= {"str", "float64"}, "the types of columns")
        _require(not (table.select_dtypes("number").abs() > LARGEST_NUMBER).any(axis=None), "the numbers")
    answers = ratings.drop(columns=KEYS)
    _require(
        (study.questionnaire.measuring(*ANSWERS) or len(experts))
        and answers[list(study.aspects)].notna().any().all(),
        "the aspects",
    )
    _require(set(study.questionnaire.columns(*ANSWERS)) <= set(answers), "the other answers")
    for each in study.questionnaire:
        ends = each.scale or (0, 1)
        _require(
            len(ends) == 2 and ends[0] <= ends[1] and each.best in (None, "high", "low"), "the questionnaire"
        )
    _require(set(study.ideals) <= {*study.cata, *study.intensities}, "the ideals")
    _require(
        study.weights is None or (study.weights.shape[1] == 1 and not (study.weights < 0).any(axis=None)),
        "the weights",
    )
    _require(len({*study.products.columns, *study.traits}) <= limits.DESCRIPTORS, "the descriptors")
    _require(set(study.explain_only) <= set(study.description), "the explain-only columns")


def check_shapes(results: Results, study: Study) -> None:
    ratings = Setup(study, results.aspect, results.settings).study.coded(results.aspect)
    lengths = dict(zip(("consumers", "products"), ratings.shape, strict=True))
    lengths |= {"tasted": int(ratings.tasted.sum()), "segments": len(results.segment_names)}
    lengths |= {"clusters": len(results.clusters), "kernels": 3, "plane": 2}
    errors = [*results.errors.values(), *(cluster.errors for cluster in results.clusters)]
    arrays = [(getattr(results, each.name), each.metadata.get("shape")) for each in fields(Results)]
    errors += [results.working_gain] if results.working_gain else []
    if groups := results.groups:
        lengths["groups"] = len(groups.names)
        _require(
            len(set(groups.names)) > 1 and np.isin(groups.group_of, range(len(groups.names))).all(), "groups"
        )
        _require(len(set(groups.names)) == len(groups.names), "the groups' names")
        arrays += [(getattr(groups, each.name), each.metadata["shape"]) for each in fields(groups)]
    arrays += [(counts, "float consumers") for each in errors for counts in (each.wrong, each.pairs)]
    arrays += [(each.members, f"int members{number}") for number, each in enumerate(results.clusters)]
    for array, shape in arrays:
        if shape and array is not None:
            kind, *axes = shape.split()
            _require(array.dtype.name in (kind, f"{kind}32", f"{kind}64"), shape)
            for axis, length in zip(axes, array.shape, strict=True):
                _require(lengths.setdefault(axis, length) == length and (length or axis == "inputs"), shape)
            _require(float(np.abs(array).max(initial=0)) < LARGEST_NUMBER**2, shape)


def check_analysis(analysis: Analysis) -> Analysis:
    suite, accuracy, mixture = analysis.suite, analysis.accuracy, analysis.suite.pooled.mixture
    nodes, consumers = list(suite.tree.walk()), len(suite.usable)
    _require(np.array_equal(suite.tree.members, np.arange(consumers)), "the tree's root")
    for node in nodes:
        halves = [child.members for child in node.children]
        parted = len(halves) == 2 and np.array_equal(np.sort(np.concatenate(halves)), node.members)
        _require(parted or not (halves or node.cut or node.accepted), "a split")
    _require(np.isin(suite.labels, np.arange(analysis.n_segments)).all(), "the segments' members")
    _require(len(set(analysis.names)) == analysis.n_segments, "the segments' names")
    _require(
        analysis.settings.method != "tree" or np.array_equal(suite.labels, suite.tree.labels()),
        "the clusters",
    )
    _require(
        suite.usable.any() and suite.pooled.noise > 0 and analysis.evidence.kind in VERDICTS, "the model"
    )
    spreads = np.linalg.eigvalsh(mixture.within)
    _require((mixture.shares > 0).all() and spreads[0] >= -1e-6 * spreads[-1], "the spread of tastes")
    _require({*MODELS, "means"} <= set(accuracy.models) and len(accuracy.nodes) == len(nodes), "the errors")
    for errors in (*accuracy.models.values(), *accuracy.nodes):
        _require(((errors.wrong >= 0) & (errors.wrong <= errors.pairs)).all(), "a count of wrong pairs")
    return analysis


def _check_comparison(comparison: Comparison) -> None:
    table = comparison.table
    _require(list(table.columns) == COLUMNS and comparison.protocol in (HONEST, *PROTOCOLS), "a comparison")
    if not table.empty:
        _require(all(map(pd.api.types.is_numeric_dtype, table.dtypes[COLUMNS[2:]])), "a comparison's figures")
        _require(table[["test", "model", "error"]].notna().all(axis=None), "a comparison's rows")
        _require(not table.duplicated(["test", "model"]).any(), "a comparison's models")
