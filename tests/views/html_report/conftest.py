import pytest
from playwright.sync_api import sync_playwright

from tests.support.programs import require
from tests.support.terminal import run


# Not for the session: only one Playwright can run at a time, and the editors' tests start their own.
@pytest.fixture(scope="module")
def browser():
    chromium = require("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        yield browser
        browser.close()


@pytest.fixture
def open_report(browser, tmp_path):
    """Writes a report in `tmp_path` and opens it. The page must load nothing else and raise no error."""
    page = browser.new_page()
    path = tmp_path / "report.html"
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on(
        "request",
        lambda request: request.url.partition("#")[0] == path.as_uri() or trouble.append(request.url),
    )

    def open_it(*arguments):
        result = run(tmp_path, "report", *arguments, "-o", path)
        assert result.exit_code == 0, result.stderr
        page.goto(path.as_uri())
        page.wait_for_selector("#count:not(:empty)")
        return page

    yield open_it
    page.close()
    assert trouble == []
