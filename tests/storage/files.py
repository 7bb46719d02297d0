"""Saved studies to test with, and ways to compare and to alter them."""

import dataclasses
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from palate.insights.cluster_tree import node_table
from palate.models.suite import MODELS

HERE = Path(__file__).parent
MANIFEST = "palate.json"


def fixture(version):
    return HERE / f"version{version}.palate"


def results(analysis):
    """What a user sees of an analysis, as plain numbers and text."""
    study, pooled = analysis.study, analysis.suite.pooled
    queries = pd.MultiIndex.from_product(
        [study.consumers.index[:2], study.products.index[:6]], names=["consumer", "product"]
    ).to_frame(index=False)
    counts = {key: value for key, value in study.counts(analysis.aspect).items() if key != "sessions"}
    return {
        "summary": counts
        | {
            "method": analysis.settings.method,
            "n_segments": analysis.n_segments,
            "verdict": analysis.verdict,
        },
        "pair_error": analysis.pair_error,
        "segments": analysis.segments["segment"].tolist(),
        "map": analysis.map[["x", "y"]].to_numpy().ravel().tolist(),
        "deciles": analysis.deciles()["score"].tolist(),
        "confidences": [node.confidence for node in analysis.suite.tree.walk()],
        # These two are worked out from stored parts, so they change if what those parts mean does.
        "what_if": pooled.space.place(pooled.x / 2, pooled.own).market.tolist(),
        "tastes": pooled.posterior(analysis.ratings, np.arange(1)).means.ravel().tolist(),
    } | {model: analysis.predict(queries, model)["score"].tolist() for model in MODELS}


def use(project):
    """Draw on every part of a project, as the pages would."""
    for aspect in project.study.aspects:
        project.study.summary(aspect)
    for analysis in project.analyses.values():
        results(analysis)
        analysis.summary()
        node_table(analysis)
    return [comparison.finding for comparison in project.comparisons]


def assert_same(first, second, where="project"):
    """Every field of two records, to the last bit."""
    if dataclasses.is_dataclass(first):
        for part in dataclasses.fields(first):
            assert_same(getattr(first, part.name), getattr(second, part.name), f"{where}.{part.name}")
    elif isinstance(first, pd.DataFrame):
        pd.testing.assert_frame_equal(first, second, check_exact=True, check_column_type=False, obj=where)
    elif isinstance(first, np.ndarray):
        np.testing.assert_array_equal(first, second, err_msg=where, strict=True)
    elif isinstance(first, dict):
        assert list(first) == list(second), where
        assert_same(tuple(first.values()), tuple(second.values()), where)
    elif isinstance(first, tuple):
        for number, (one, other) in enumerate(zip(first, second, strict=True)):
            assert_same(one, other, f"{where}[{number}]")
    else:
        assert first == second, where


def opened(data):
    """The manifest and the other members of a file."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(members.pop(MANIFEST)), members


def zipped(manifest, members, method=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in ({MANIFEST: json.dumps(manifest)} | members).items():
            archive.writestr(name, data)
    return buffer.getvalue()


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()
