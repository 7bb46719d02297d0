import re
import shlex
from pathlib import Path

import pytest

from palate import limits
from palate.cli import main
from palate.reading.corrections import OPTIONS, flag

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"```(python|sh)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES[1:] if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in EXAMPLE.findall(page.read_text()):
        if language == "python":
            exec(code, names)
        else:
            assert all(main(shlex.split(line)[1:]) == 0 for line in code.splitlines())


def test_links_lead_somewhere():
    links = [
        page.parent / target for page in PAGES for target in re.findall(r"\]\(([^)#]+)", page.read_text())
    ]
    assert set(PAGES[1:]) <= set(links) and all(link.exists() for link in links)


def test_every_correction_and_limit_is_listed():
    data, stated = ((ROOT / "docs" / name).read_text() for name in ("data.md", "limits.md"))
    assert not [
        name for name, (table, _) in OPTIONS.items() if table in (None, "ratings") and flag(name) not in data
    ]
    assert all(
        f"| {limit:,} |" in stated
        for limit in (limits.ROWS, limits.COLUMNS, limits.CELLS, limits.PRODUCTS, limits.CONSUMERS)
    )
    assert all(f"| {limit // 2**20} MiB |" in stated for limit in (limits.FILE_BYTES, limits.UNPACKED_BYTES))
