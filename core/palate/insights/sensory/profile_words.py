"""The sentences on what the gaps in a trained panel's design cost."""

import pandas as pd

from palate.errors import counted
from palate.insights.phrasing import in_words, named
from palate.stats.profile_anova import changing
from palate.stats.significance import LEVEL
from palate.stats.two_way import linked
from palate.study.study import Study


def design_costs(scores: pd.DataFrame, team: pd.Series) -> list[str]:
    counts = scores.groupby(["expert", "product"]).count()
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


def design_cautions(study: Study, team: pd.Series) -> list[str]:
    """On separate teams, on sessions, and on products that changed between replicates."""
    experts, cautions = study.experts, []
    if team.nunique() > 1:
        teams = "; ".join(named(products.index, 3) for _, products in list(team.groupby(team))[:4])
        cautions.append(
            f"{team.nunique()} teams of assessors scored separate products, which cannot be compared: {teams}. Letters "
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
