"""How do the products differ, by the trained panel?"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from contourpy import contour_generator

from palate.charts.drawing import drawn, grid_chart, nothing_to_draw, part_shown, short, with_letters
from palate.charts.shapes import Line, Scatter, labelled_map
from palate.charts.style import ACCENT, COLOURS, GREY, colour, diverging, faded, plain, styled
from palate.errors import counted
from palate.findings.finding import Finding, Lacking, needs, non_empty
from palate.findings.phrasing import in_words, named, of_all
from palate.findings.subject import Subject
from palate.findings.tables import long_form, selected
from palate.insights.panel.experts import expert_scores
from palate.insights.panel.sensory_map import SensoryMap, sensory_map
from palate.insights.sensory.external_map import FEWEST_PRODUCTS, ExternalMap, external_map
from palate.insights.sensory.profile import Profile, profile, teams
from palate.memo import once
from palate.stats.profile_anova import changing
from palate.stats.significance import CORRECTED, LEVEL
from palate.stats.two_way import linked
from palate.study.study import Study

MOST_MARKS, MOST_ARROWS = 3, 8
TEAMS = "Separate teams scored these products, so a distance between two teams' products may be that of the teams."
NEAR_GUESSING = 45
"""Percent of unseen pairs in the wrong order, above which an external map gets no slide."""
MOST_OUTLINED = 40
MOST_TRAITS = 24
CONTOURS = {25: COLOURS[5], 50: GREY, 75: COLOURS[0]}


def has_profile(subject: Subject) -> bool:
    return subject.study.experts["expert"].nunique() > 1


def has_map(subject: Subject) -> bool:
    return sensory_map(subject.study) is not None


def has_control(subject: Subject) -> bool:
    return has_profile(subject) and subject.study.roles.control in set(subject.study.experts["product"])


def profile_of(subject: Subject) -> Profile:
    if (found := profile(subject.study, subject.choices.corrected)) is None:
        raise Lacking(
            "A profile needs scores from two assessors on two products. Add some, or put some back.", "data"
        )
    return found


@once
def attributes(subject: Subject) -> Finding:
    found = profile_of(subject)
    means, differing, cells = (
        found.means,
        found.differing,
        with_letters(found.means, found.letters, "{:z.1f}"),
    )
    sentence = (
        f"No attribute separates the products, but gaps of up to {found.detectable:.1f} "
        "points could have been missed."
    )
    if not np.isfinite(found.detectable):
        sentence = "The products cannot be compared, as no two assessors scored the same two."
    points = []
    if differing:
        first = means[differing[0]]
        spans = first.groupby(found.team).agg(lambda own: own.max() - own.min())
        first = first[found.team == spans.idxmax()]
        sentence = (
            f"The products differ on {of_all(len(differing), means.shape[1], 'attribute')}, "
            f"most clearly on {first.name}."
        )
        points.append(
            f"{'Within one team, the' if len(spans) > 1 else 'The'} mean of {first.name} runs from "
            f"{first.min():z.1f} ({named(str(first.idxmin()))}) to "
            f"{first.max():.1f} ({named(str(first.idxmax()))})."
        )
        if len(rest := means.columns.drop(differing)):
            points.append(f"No significant difference was found on {in_words(rest, 5)}.")
    correction = "corrected for the number of attributes" if subject.choices.corrected else "uncorrected"
    return Finding(
        "Sensory profile",
        sentence,
        points,
        non_empty(
            "Means that share a letter are not significantly different "
            f"({subject.study.letters}, against the product × "
            f"assessor interaction). An attribute whose F test, {correction}, is not significant has one letter.",
            "Blue is above an attribute's average, and orange below.",
            part_shown(means, "attributes"),
            *design_costs(subject.study),
        ),
        partial(
            grid_chart,
            (means - means.groupby(found.team).transform("mean"))
            / means.std()
            * means.columns.isin(differing),
            cells,
        ),
        tables={"Attribute means": cells.assign(Team=found.team + 1) if found.team.any() else cells},
        cautions=design_cautions(subject.study),
        details={
            "Attribute tests": found.tests[["F of products", "df", "df of error", "p-value", CORRECTED]]
        },
    )


def _sides(marks: pd.DataFrame, headings: tuple[str, str]) -> pd.DataFrame:
    """By product, the attributes whose mark is above 0 and those below, the largest first."""
    lists = {
        heading: [
            in_words((sign * own).loc[lambda each: each > 0].sort_values(ascending=False).index, MOST_MARKS)
            for _, own in marks.iterrows()
        ]
        for heading, sign in zip(headings, (1, -1), strict=True)
    }
    return pd.DataFrame(lists, marks.index)


def what_marks_each(subject: Subject) -> Finding:
    marks = profile_of(subject).marks
    table, strength = _sides(marks, ("High in", "Low in")), np.sum(marks.fillna(0) ** 2, axis=1)
    sentence = "No product stands out from the average one."
    if strength.any():
        sides = [
            f"{str(side).lower()} {names}" for side, names in table.loc[strength.idxmax()].items() if names
        ]
        sentence = (
            f"{named(str(strength.idxmax()), opening=True)} stands out most: it is {'; and '.join(sides)}."
        )
    note = "These are the attributes on which a product is significantly above or below the average one."
    return Finding(
        "What marks each product", sentence, notes=[note], tables={"What marks each product": table}
    )


def against_control(subject: Subject) -> Finding:
    control, found = str(subject.study.roles.control), profile_of(subject)
    gaps, clear = found.against(control)
    needs(len(gaps), "No assessor scored both the control and another product.")
    order = np.lexsort((found.distances[control][gaps.index], clear.sum(axis=1)))
    gaps, clear = gaps.iloc[order], clear.iloc[order]
    counts, nearest = clear.sum(axis=1), str(gaps.index[0])
    table = _sides(gaps.where(clear), ("More", "Less")).assign(**{"Attributes that differ": counts})
    differ = (
        f"differs on {counted(counts[nearest], 'attribute')}"
        if counts[nearest]
        else "differs significantly on no attribute"
    )
    cells = gaps.map("{:+.1f}".format, na_action="ignore").astype("str") + clear.map(
        lambda significant: "*" * significant
    ).astype("str")
    return Finding(
        "Profiles against the control",
        f"{named(nearest, opening=True)} is closest to the control, {named(control)}: it {differ}.",
        notes=[
            (
                f"The differences are tested by {subject.study.letters}. Gaps under "
                f"{found.detectable:.1f} points may not show."
            ),
            "In the chart, * marks a significant difference.",
        ],
        figure=partial(grid_chart, gaps.where(clear), cells),
        tables={"Profiles against control": table},
        cautions=design_cautions(subject.study),
    )


def pca(subject: Subject) -> Finding:
    if (sensory := sensory_map(subject.study)) is None:
        raise Lacking(
            "A sensory map needs expert scores or measurements on which the products differ.", "data"
        )
    return Finding(
        "Sensory map (PCA)",
        sensory.finding,
        notes=non_empty(
            None if sensory.from_experts else "Without experts, it uses what else describes the products.",
            f"The {MOST_TRAITS} attributes that it shows best are drawn."
            if len(sensory.traits) > MOST_TRAITS
            else None,
        ),
        sketch=biplot(sensory),
        cautions=[TEAMS] if (found := profile(subject.study)) and found.team.nunique() > 1 else [],
        details={
            "Product profiles": sensory.profiles,
            "PCA, products": sensory.products,
            "PCA, attributes": sensory.traits,
        },
    )


def external_preference_map(subject: Subject) -> Finding:
    if (found := external_map(subject.analysis)) is None:
        raise Lacking(
            f"This map needs attributes for every tasted product, and {FEWEST_PRODUCTS} products or more.",
            "data",
        )
    tasted, sketch = found.shares.drop(found.untasted), external_points(found)
    shown = sum(found.sensory.shown)
    errors = (
        f"It orders {found.error:.0f}% of unseen pairs wrongly, against {found.own_error:.0f}% "
        f"for the preference map and {subject.analysis.accuracy.models['means'].percent:.0f}% for the product means."
    )
    return Finding(
        "External preference map",
        (
            "Across the sensory map, the share who would like a product runs from "
            f"{tasted.min():.0f}% to {tasted.max():.0f}%."
        ),
        non_empty(
            _optimum(found),
            None if np.isnan(found.error) else errors,
            *(
                f"{named(name, opening=True)}, untasted, lies at {found.shares[name]:.0f}%."
                for name in found.untasted[:3]
            ),
        ),
        [
            sketch.key,
            (
                f"It sees two components, {shown:.0f}% of the sensory differences. "
                "Take a product's rank from its mean liking."
            ),
        ],
        partial(external_chart, found),
        sketch,
        {"External preference map": found.shares.sort_values(ascending=False).to_frame("Would like it (%)")},
        telling=not found.error > NEAR_GUESSING,
    )


def _optimum(found: ExternalMap) -> str:
    (place, share), tasted = found.optimum, found.sensory.products.drop(found.untasted)
    distances = np.sum((tasted - place) ** 2, axis=1)
    where = "near" if distances.min() else "at"
    return f"Within what was tasted, the optimum is {where} {named(str(distances.idxmin()))}: {share:.0f}%."


def design_costs(study: Study) -> list[str]:
    """What the gaps in the design cost."""
    counts, team = expert_scores(study).groupby(["expert", "product"]).count(), teams(study)
    served = counts.index.to_frame(index=False)
    cells = int(served.groupby(served["product"].map(team)).nunique().prod(axis=1).sum()) * counts.shape[1]
    given, costs = counts.to_numpy()[counts.to_numpy() > 0], []
    if missing := cells - len(given):
        costs.append(
            f"{counted(missing, 'cell')} of assessor, product and attribute {'is' if missing == 1 else 'are'} empty "
            f"({missing / cells:.1%}). Means allow for who was absent, and the tests lose those degrees of freedom."
        )
    if given.max() == 1:
        costs.append(
            "There is one replicate, so repeatability and each assessor's discrimination cannot be checked."
        )
    elif given.min() < given.max():
        costs.append(
            f"Replicates are unequal ({given.min()} to {given.max()}). Each assessor counts alike, so a mean "
            "may differ a little from the plain one."
        )
    return costs


def design_cautions(study: Study) -> list[str]:
    """On separate teams, on sessions, and on products that changed between replicates."""
    experts, team, cautions = study.experts, teams(study), []
    if team.nunique() > 1:
        lists = "; ".join(named(products.index, 3) for _, products in list(team.groupby(team))[:4])
        cautions.append(
            f"{team.nunique()} teams of assessors scored separate products, which cannot be compared: {lists}. Letters "
            "compare the products of one team only."
        )
    assessor, product, replicate = (
        pd.factorize(experts[key])[0] for key in ("expert", "product", "replicate")
    )
    if study.has_sessions:
        apart = linked(pd.factorize(experts["session"])[0], product, product.max() + 1).max() > team.max()
        cautions.append(
            "Some products never shared a session, so a difference between them may be that of the day."
            if apart
            else "The sessions held different products, so the means allow for each session's level."
        )
    p_values = pd.Series(
        changing(assessor, product, replicate, experts[study.traits].to_numpy(float)), study.traits
    )
    if len(changed := p_values[p_values < LEVEL].sort_values().index):
        cautions.append(
            f"The products changed against each other between replicates on {in_words(changed)}, which their means "
            "hide. If those are batches or ages, make that column part of the product on the Data page."
        )
    return cautions


def biplot(sensory: SensoryMap) -> Scatter:
    """Products with their 95% ellipses, and attributes as arrows toward more of them."""
    tips = sensory.traits.loc[_best_shown(sensory)] * sensory.products.abs().max(axis=None)
    few = len(sensory.products) <= MOST_OUTLINED
    key = "Products that lie close have similar profiles, and an arrow points toward more of an attribute."
    key += " Ellipses are 95% regions." * bool(few and sensory.outlines)
    return labelled_map(
        sensory.products,
        tips,
        key,
        pca_axes(sensory),
        [Line(ACCENT, ring) for ring in sensory.outlines.values() if few],
    )


def pca_axes(sensory: SensoryMap) -> tuple[str, str]:
    return f"PC1 ({sensory.shown[0]:.1f}%)", f"PC2 ({sensory.shown[1]:.1f}%)"


def spider(sensory: SensoryMap, products: Sequence[str]) -> go.Figure:
    """Some products' profiles with 95% bands. Traits that go together are neighbours."""
    shown = sensory.traits.loc[_best_shown(sensory)]
    if len(shown) < 3 or not products:
        return nothing_to_draw("A spider plot takes at least one product and three attributes.")
    traits = shown.index[np.argsort(np.arctan2(*shown.to_numpy().T))]
    means = drawn = sensory.profiles[traits]
    if not sensory.from_experts:
        # Measurements come in different units, so each runs from its lowest product to its highest.
        drawn = (means - means.min()) / (means.max() - means.min())
    angles = pd.Series(np.linspace(0, 360, len(traits), endpoint=False), traits)
    floor = min(0, drawn.min().min())
    figure = go.Figure()
    for index, product in enumerate(products):
        known = list(drawn.loc[product].dropna().index)
        ring = known + known[:1]
        radius, half = (
            drawn[ring].loc[product].to_numpy(),
            sensory.margins[ring].loc[product].fillna(0).to_numpy(),
        )
        theta = angles[ring].to_numpy()
        figure.add_scatterpolar(
            r=np.concatenate([radius + half, np.maximum(radius - half, floor)[::-1]]),
            theta=np.concatenate([theta, theta[::-1]]),
            mode="none",
            fill="toself",
            fillcolor=faded(colour(index), 0.18),
            hoverinfo="skip",
            legendgroup=str(index),
            showlegend=False,
        )
        figure.add_scatterpolar(
            r=radius,
            theta=theta,
            mode="lines+markers",
            line={"color": colour(index)},
            marker={"size": 4},
            name=plain(product),
            legendgroup=str(index),
            hovertext=[
                f"{plain(product)}, {plain(trait)}: {means.loc[product, trait]:.3g}" for trait in ring
            ],
            hoverinfo="text",
        )
    lines = {"gridcolor": faded(GREY, 0.3), "linecolor": faded(GREY, 0.3)}
    polar = {
        "bgcolor": "rgba(0,0,0,0)",
        "angularaxis": lines
        | {"tickvals": angles.to_numpy(), "ticktext": list(map(short, traits)), "direction": "clockwise"},
        "radialaxis": lines | {"showticklabels": sensory.from_experts, "tickangle": 0, "nticks": 5},
    }
    margin = {"t": 70, "b": 40, "l": 80, "r": 80}
    return styled(figure, 480, polar=polar, showlegend=True, margin=margin, legend={"y": 1.08})


def _best_shown(sensory: SensoryMap) -> pd.Index:
    return (sensory.traits**2).sum(axis=1).nlargest(MOST_TRAITS).index


def external_points(found: ExternalMap, with_contours: bool = True) -> Scatter:
    sensory = found.sensory
    names = [f"{name}{'*' * (name in found.untasted)} {share:.0f}%" for name, share in found.shares.items()]
    strongest = np.sum(sensory.traits**2, axis=1).nlargest(MOST_ARROWS).index
    place, share = found.optimum
    products = sensory.products.set_axis(names)
    if not (sensory.products == place).all(axis=1).any():
        products.loc[f"Optimum {share:.0f}%"] = place
    tracer = contour_generator(found.grid.columns, found.grid.index, found.grid)
    contours = [
        Line(tint, np.asarray(line), name=f"{level}% would like it" * (not number))
        for level, tint in CONTOURS.items()
        for number, line in enumerate(tracer.lines(level) if with_contours else ())
    ]
    key = "A percent is the share who would rate a product there above their own average."
    return labelled_map(
        products,
        sensory.traits.loc[strongest] * sensory.products.abs().max(axis=None),
        key + " * Not tasted." * bool(found.untasted),
        pca_axes(sensory),
        contours,
    )


def external_chart(found: ExternalMap) -> go.Figure:
    points, grid = drawn(external_points(found, with_contours=False)), found.grid
    contours = go.Contour(
        z=grid.to_numpy(),
        x=grid.columns,
        y=grid.index,
        colorscale=diverging(7),
        zmin=0,
        zmax=100,
        contours={"start": 10, "end": 90, "size": 10},
        opacity=0.25,
        colorbar={"title": "Would like it", "ticksuffix": "%", "thickness": 14},
        hovertemplate="%{z:.0f}%<extra></extra>",
    )
    return go.Figure([contours, *points.data], points.layout)


def profile_tables(study: Study, corrected: bool = True) -> dict[str, pd.DataFrame]:
    """The trained panel's means with letters, and each attribute's test."""
    names = {
        "F of products": "F",
        "df": "df",
        "df of error": "df_error",
        "p-value": "p",
        CORRECTED: "p_corrected",
    }
    found, means = (
        profile(study, corrected),
        pd.DataFrame(columns=["attribute", "product", "mean", "letters"]),
    )
    tests = selected(found.tests if found else pd.DataFrame(), names).astype(
        {"df": "Int64", "df_error": "Int64"}
    )
    if found:
        means = long_form(found.means, found.letters, "attribute", "mean")
        means = means.assign(team=means["product"].map(found.team + 1)) if found.team.any() else means
    return {
        "profile": means,
        "attributes": tests.rename_axis("attribute").reset_index(),
    }
