"""Whose method each view shows under an analysis's settings. Pages and reports take these sentences from here."""

from palate.models.fitted import Fitted
from palate.models.settings import AS_PUBLISHED, KERNELS


def _kernel(fitted: Fitted) -> str:
    settings = fitted.settings
    name = f"{KERNELS[settings.kernel].split()[0].lower()} kernel"
    name += f" of degree {settings.degree}" * (settings.kernel == "polynomial")
    theirs = all(getattr(settings, each) == AS_PUBLISHED[each] for each in ("kernel", "degree"))
    return f"their {name}" if theirs else f"the {name} in place of their polynomial one of degree 2"


def of_rankers(fitted: Fitted) -> str:
    return (
        f"Each person's own ranker is the ranking SVM of Díez et al., with {_kernel(fitted)}. The pooled model "
        "beside it is Palate's own."
    )


def of_tree(fitted: Fitted) -> str:
    least, theirs = fitted.settings.fewest_judgments, AS_PUBLISHED["fewest_judgments"]
    return (
        f"The cluster tree is that of Díez et al., with {_kernel(fitted)}. People with {least} judgments or more "
        f"decide its splits{'' if least == theirs else f', where the paper asks for {theirs}'}."
    )


def of_groups(fitted: Fitted) -> str:
    if fitted.settings.method == "tree":
        return "The segments are the clusters of the tree of Díez et al."
    return "The groups come from the pooled model, which is Palate's own method and not the papers'."


def of_map(fitted: Fitted) -> str:
    return {
        "algorithm1": "The map is that of Luaces et al., trained by their Algorithm 1.",
        "lbfgs": "The map has the form of Luaces et al., but Palate's own training: a logistic loss, by L-BFGS.",
        "pooled": "The map is Palate's own least-squares fit to the pooled model, in the form of Luaces et al.",
    }[fitted.settings.optimiser]


def of_deciles(fitted: Fitted) -> str:
    if fitted.settings.method == "tree":
        return f"The deciles are those of Díez et al., from each cluster's own ranking SVM, with {_kernel(fitted)}."
    return (
        "The order comes from Palate's own pooled model. Only the scoring by deciles is that of Díez et al."
    )


def of_all(fitted: Fitted) -> str:
    """For a report's methods."""
    tree = [of_tree(fitted)] * (fitted.settings.method == "tree")
    rest = "Mean liking, drivers and advice are worked out alike in Palate's way and in the papers'."
    return " ".join([of_groups(fitted), *tree, of_map(fitted), of_deciles(fitted), rest])
