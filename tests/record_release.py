"""Print what a release offers to programs, as `tests/releases/COMMIT.txt` holds it.

Run it with that commit's `core` on the path: `python tests/record_release.py > tests/releases/COMMIT.txt`.
"""

import ast
import dataclasses
import inspect
import pkgutil
from importlib import import_module

import palate

PACKAGES = ("insights", "charts", "reports", "intervals")


def defined(module):
    """The public names that a module's own source binds, or lists in `__all__`."""
    names = list(vars(module).get("__all__", ()))
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        for target in getattr(node, "targets", [node.target] if isinstance(node, ast.AnnAssign) else []):
            names += [each.id for each in ast.walk(target) if isinstance(each, ast.Name)]
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def parameters(value):
    """Each one's name, with `*` before one that takes only a keyword and `=` after one with a default."""
    ours = (inspect.isfunction(value) or inspect.isclass(value)) and value.__module__.startswith("palate")
    if not ours or (inspect.isclass(value) and issubclass(value, Exception)):
        return []
    return [
        ("*" if each.kind is each.KEYWORD_ONLY else "") + name + ("" if each.default is each.empty else "=")
        for name, each in inspect.signature(value).parameters.items()
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    ]


def members(value):
    if not inspect.isclass(value):
        return []
    ours = [kind for kind in value.__mro__ if kind.__module__.startswith("palate")]
    fields = [each.name for each in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    return sorted({name for kind in ours for name in (*vars(kind), *fields) if not name.startswith("_")})


def offered():
    modules = [palate]
    for package in (import_module(f"palate.{name}") for name in PACKAGES):
        inside = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        modules += [package, *(import_module(each.name) for each in inside)]
    for module in modules:
        for name in defined(module):
            value = getattr(module, name)
            yield [module.__name__, name, *parameters(value)]
            for member in members(value):
                yield [module.__name__, f"{name}.{member}", *parameters(getattr(value, member, None))]


if __name__ == "__main__":
    print("\n".join(map(" ".join, offered())))
