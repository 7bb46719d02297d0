import sys

import pytest

import palate
from palate.storage import Project, Work
from palate.storage.library import OWN_SHELF, Library, new_key
from tests.browser.conftest import Server, Tab


@pytest.mark.long
def test_the_owner_gets_in_by_the_link_and_another_browser_only_reads(chromium, tmp_path):
    library, work = Library(tmp_path / "my studies"), Work(Project(palate.simulate(5, products=4).study))
    keys = {name: new_key() for name in ("Ciders", "Hams")}
    for name, key in keys.items():
        library.save(OWN_SHELF, key, work.named(name))
    (tmp_path / "browser.py").write_text(
        f"import sys; open({str(tmp_path / 'opened')!r}, 'w').write(sys.argv[1])"
    )
    browser = f'"{sys.executable}" "{tmp_path / "browser.py"}" %s'
    server = Server(tmp_path, STREAMLIT_SERVER_HEADLESS="false", BROWSER=browser)

    with server, chromium.new_context() as hers, chromium.new_context() as his:
        visitor = Tab(his.new_page(), server.address).open(f"?w={keys['Ciders']}")
        assert "read-only" in visitor.text and "open the link" in visitor.text
        assert keys["Ciders"] not in visitor.click("Make my copy").page.url and "Hams" not in visitor.text

        ticket = (tmp_path / "opened").read_text()
        owner = Tab(hers.new_page(), server.address).open(f"{ticket}&w={keys['Ciders']}")
        assert "Hams" in owner.text and owner.page.url == f"{server.address}/?w={keys['Ciders']}"
        his.request.get(ticket)  # it worked once
        assert not [cookie for cookie in his.cookies() if "owner" in cookie["name"]]

        owner.page.locator(f".st-key-open_{keys['Hams']} button").click()
        owner.page.wait_for_url(f"**{keys['Hams']}")
        owner.page.go_back()
        owner.page.get_by_test_id("stSidebar").get_by_text("Ciders").wait_for()
        assert owner.page.url.endswith(keys["Ciders"])

        etag = his.request.get(server.address).headers["etag"]
        his.clear_cookies()
        assert his.request.get(server.address, headers={"If-None-Match": etag}).status == 304
        assert [cookie["name"] for cookie in his.cookies()] == ["palate_browser"]
