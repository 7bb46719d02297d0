"""How answers and findings show themselves in a notebook."""

from jinja2 import Environment, PackageLoader, StrictUndefined

MOST_ROWS = 30


def html(macro: str, *arguments: object) -> str:
    """One macro of `notebook.html`. Every text is escaped."""
    loader = PackageLoader("palate.findings", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return str(getattr(environment.get_template("notebook.html").module, macro)(*arguments))
