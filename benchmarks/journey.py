"""A raw export from upload through Analyse to the downloaded deck, again and again in Chromium.

`python -m benchmarks.journey FILE --times 20` exits with 1 if any journey met an error, on the page or in the
server's log. Races show on a loaded machine, so it waits for nothing that a user would not wait for.
"""

import argparse
import io
import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Error, Page, sync_playwright
from pptx import Presentation

from tests.browser.conftest import QUIET, Server

PATIENCE = 600_000
ERRORS = "[data-testid=stException], .st-key-fault, [data-testid=stAlertContentError]"
# An error that the next run clears away counts too.
WATCH = f"""
window.errorsSeen = new Set();
new MutationObserver(() => document.querySelectorAll("{ERRORS}").forEach((each) => errorsSeen.add(each.innerText)))
  .observe(document, {{ childList: true, subtree: true }});
"""


def journey(page: Page, address: str, export: Path, title: str) -> list[str]:
    """Upload, analyse, type a title and download the deck. Gives what went wrong."""

    def await_or_error(role: str, name: str) -> None:
        target = page.locator(f"{role}:has-text('{name}')")
        target.or_(page.locator(ERRORS)).first.wait_for()
        if not target.count():
            raise Error(f'"{name}" never came')

    page.add_init_script(WATCH)
    page.goto(address)
    problems = []
    try:
        page.locator(".st-key-upload_ratings input[type=file]").set_input_files(export)
        await_or_error("button", "Analyse")
        page.get_by_role("button", name="Analyse").first.click()
        await_or_error("h2", "Overview")
        page.get_by_test_id("stSidebar").get_by_role("link", name="Report").click()
        await_or_error("button", "PowerPoint deck")
        page.get_by_role("textbox", name="Title").fill(title)
        with page.expect_download() as waiting:
            page.get_by_role("button", name="PowerPoint deck").click()
        deck = Presentation(io.BytesIO(Path(waiting.value.path()).read_bytes()))
        if not any(title in shape.text_frame.text for shape in deck.slides[0].shapes if shape.has_text_frame):
            problems.append("The deck lacks the title that was typed.")
    except Error as error:
        problems.append(error.message.splitlines()[0])
    return problems + page.evaluate("[...errorsSeen]")


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Take an export from upload to deck, and report every error."
    )
    parser.add_argument(
        "export", type=Path, metavar="FILE", help="ratings that Palate reads with no correction"
    )
    parser.add_argument("--times", type=int, default=20, metavar="N")
    args, failed = parser.parse_args(), 0
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "--shared") as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*QUIET, "--disable-gpu"]
        )
        with (Path(folder) / "log").open() as log:
            for number in range(1, args.times + 1):
                start = time.monotonic()
                with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
                    context.set_default_timeout(PATIENCE)
                    problems = journey(context.new_page(), server.address, args.export, f"Journey {number}")
                if "Traceback" in (logged := log.read()):
                    problems.append(logged)
                failed += bool(problems)
                print(
                    f"{number}: {time.monotonic() - start:.0f} s,",
                    "\n".join(problems) or "no error",
                    flush=True,
                )
    print(f"{args.times - failed} of {args.times} journeys had no error.")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
