"""What is said about a recipe."""

from typing import TYPE_CHECKING

import pandas as pd

from palate.errors import listing

if TYPE_CHECKING:
    from palate.insights.launch.recipe import Gain, Recipe

MOST_NAMED = 5
MOST_MOVES = 3
LEAST_MOVE = 0.05
"""Of a descriptor's tasted range."""
WHOLE_PROFILE = "Aim for the whole profile, not for one trait."
AT_END = 0.002


def _joined(phrases: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _noun(recipe: "Recipe") -> str:
    return "profile" if recipe.variables.profile else "recipe"


def _audience(recipe: "Recipe") -> str:
    return f' for "{recipe.group}"' if recipe.group else ""


def _points(recipe: "Recipe", points: float) -> str:
    decimals = 2 if recipe.tolerance < 0.5 else 1
    return f"{round(points, decimals) + 0.0:.{decimals}f}"


def _gain(recipe: "Recipe", gain: "Gain") -> str:
    size, unit = _points(recipe, abs(gain.points)), "places" if recipe.ranked else "points"
    place = f"{size} {unit} {'above' if gain.points > 0 else 'below'}" if float(size) else "level with"
    return f'{place} "{gain.over}" (95%: {_points(recipe, gain.low)} to {_points(recipe, gain.high)})'


def _moves(recipe: "Recipe") -> str:
    """`more "sweet" (+0.8) and less "sour" (-0.4)`; empty where nothing moves."""
    variables, start = recipe.variables, recipe.variables.table.T[recipe.start.over]
    phrases = []
    for name, move in recipe.moves[recipe.moves.abs() >= LEAST_MOVE].head(MOST_MOVES).items():
        step = variables.figure(str(name), abs(recipe.values[str(name)] - start[str(name)]))
        phrases.append(f'more "{name}" (+{step})' if move > 0 else f'less "{name}" (-{step})')
    return _joined(phrases)


def _what(recipe: "Recipe") -> str:
    """The recipe itself, to follow `is`."""
    if recipe.variables.profile or len(recipe.values) > MOST_NAMED:
        return f'"{recipe.start.over}"' + (
            f" with {moves}" if (moves := _moves(recipe)) else ", barely changed"
        )
    figure = recipe.variables.figure
    return _joined([f"{name} {figure(str(name), value)}" for name, value in recipe.values.items()])


def _limited(recipe: "Recipe") -> bool:
    """Whether the brief rules the best tasted product out."""
    variables, bounds = recipe.variables, recipe.bounds
    if recipe.best.over not in variables.table.index:
        return False
    own = variables.table[variables.varied].loc[recipe.best.over]
    dear = bounds.ceiling is not None and own @ bounds.prices > bounds.ceiling
    return bool(dear or (own < bounds.low).any() or (own > bounds.high).any())


def headline(recipe: "Recipe") -> str:
    noun, whom, best = _noun(recipe), _audience(recipe), recipe.best.over
    if recipe.flat:
        count = len(recipe.values)
        causes = listing(recipe.values.index) if count <= MOST_NAMED else f"these {count} descriptors"
        return f"No {noun} stands out{whom}: liking does not clearly follow {causes}."
    if _limited(recipe):
        return f"Within the limits, the best {noun}{whom} is {_what(recipe)}."
    if _unbeaten(recipe):
        return f'No {noun} within the tasted range is expected to beat "{best}"{whom}.'
    if recipe.promised or recipe.start.over != best:
        return (
            f"The {'ideal profile' if recipe.variables.profile else 'best recipe'}{whom} is {_what(recipe)}."
        )
    return f"The {noun} to try next{whom} is {_what(recipe)}."


def _unbeaten(recipe: "Recipe") -> bool:
    """Whether the news is that the best tasted product is at the peak already, or clearly above it."""
    at_peak = recipe.twin == recipe.best.over or recipe.gain < -recipe.tolerance / 2
    return at_peak and recipe.start.over == recipe.best.over and not _limited(recipe)


def finding(recipe: "Recipe") -> str:
    opening, gain, twin = headline(recipe), _gain(recipe, recipe.best), recipe.twin == recipe.best.over
    if recipe.flat:
        return f"{opening} No gain is promised."
    if _unbeaten(recipe) and twin:
        listed = not recipe.variables.profile and len(recipe.values) <= MOST_NAMED
        return f"{opening} It is at the peak already, with {_what(recipe)}." if listed else opening
    if _unbeaten(recipe):
        return f"{opening} The surface peaks at {_what(recipe)}, about {gain}."
    if twin:
        return f'{opening} That is the {_noun(recipe)} of "{recipe.twin}", the best tasted product.'
    if recipe.promised:
        return f"{opening} It should beat every tasted product, and score {gain}."
    return f"{opening} It would score about {gain}. No gain over that product, the best tasted, is promised."


def points(recipe: "Recipe") -> list[str]:
    """What supports the finding."""
    said, variables = [], recipe.variables
    if recipe.traced and recipe.sound and not (recipe.too_few or recipe.twin or recipe.promised):
        chance = min(max(recipe.best.chance, 0.01), 0.97)
        said.append(f"Its chance of beating every tasted product is about {chance:.0%}.")
    if recipe.start.over != recipe.best.over and not recipe.flat:
        said.append(f"It would score about {_gain(recipe, recipe.start)}.")
    if recipe.twin and not recipe.flat and recipe.twin != recipe.best.over:
        said.append(f'"{recipe.twin}" already has this {_noun(recipe)}.')
    if variables.profile and recipe.twin == recipe.start.over and not recipe.flat:
        said.append("Start from another product to see which of its traits to move, and how far.")
    if variables.total:
        said.append(f"The ingredients add up to {variables.total:g}, as in every tasted product.")
    if variables.held:
        said.append(f'Held as in "{recipe.start.over}": {listing(variables.held)}.')
    if recipe.cost is not None:
        ceiling = recipe.bounds.ceiling
        said.append(
            f"It costs {recipe.cost:.4g}" + ("." if ceiling is None else f", of at most {ceiling:g}.")
        )
    return said


def warnings(recipe: "Recipe") -> list[str]:
    count, varied, said = len(recipe.variables.table), len(recipe.values), []
    if recipe.too_few:
        said.append(
            f"{count} products are too few to tell apart the effects of {varied} "
            f"{'variable' if varied == 1 else 'variables'}, so this is a lead to taste, and no gain is promised. "
            f"{WHOLE_PROFILE if recipe.variables.profile else 'Vary fewer, or taste more products.'}"
        )
    if recipe.flat:
        said.append(
            f"The surface is flat: its peak could be chance. Choose the {_noun(recipe)} on other grounds, such as "
            "cost, or test wider differences."
        )
    elif not recipe.traced:
        loosely = (
            f"The products differ in liking, but these traits explain that only loosely. {WHOLE_PROFILE}"
        )
        said += [] if recipe.too_few else [loosely]
    elif recipe.on_edge:
        said.append(_edge(recipe))
    if not recipe.sound:
        said.append(
            "This group is a cut through these same ratings, which flatters its gain, so none is promised."
        )
    elif recipe.group:
        said.append("The segment was found from these same ratings, which may flatter its gain.")
    if recipe.blocks > 1:
        said.append(
            f"The products fall into {recipe.blocks} blocks that never met in a session. Comparisons across "
            "blocks rest on the surface alone."
        )
    if len(gaps := recipe.likings.index.difference(recipe.variables.table.index)):
        said.append(
            f"The surface leaves out {listing(gaps)}, for want of values. The gain still counts them."
        )
    return said


def _edge(recipe: "Recipe") -> str:
    coded = pd.Series(recipe.point, recipe.variables.table.columns)[recipe.values.index]
    sides = {"most": coded.index[coded > 1 - AT_END], "least": coded.index[coded < AT_END - 1]}
    ends = _joined([f"the {side} {listing(names, 3)}" for side, names in sides.items() if len(names)])
    return (
        f"The peak lies on the edge of the tasted region{f', with {ends} that was tasted' if ends else ''}. "
        f"A better {_noun(recipe)} may lie beyond it."
    )


def table(recipe: "Recipe") -> pd.DataFrame:
    """A row for each varied descriptor; a profile's longest moves come first."""
    tasted = recipe.variables.table[recipe.variables.varied]
    start = tasted.loc[recipe.start.over]
    columns = {
        "Ideal" if recipe.variables.profile else "Recipe": recipe.values,
        f'In "{recipe.start.over}"': start,
        "Change": recipe.values - start,
        "Nearly as good from": recipe.nearly["low"],
        "Nearly as good to": recipe.nearly["high"],
        "Least tasted": tasted.min(),
        "Most tasted": tasted.max(),
    }
    order = recipe.moves.index if recipe.variables.profile else recipe.values.index
    return pd.DataFrame(columns).loc[order].round(9).rename_axis("Descriptor")
