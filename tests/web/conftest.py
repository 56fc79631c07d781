import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import serving

# Read on import: inside a test, the environment is the throwaway user's.
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("chromium", path=os.defpath)
IN_CI = os.environ.get("CI") == "true"
PATIENCE = 60_000


@pytest.fixture(autouse=True)
def without_models(user):
    user.do_without_models()


@pytest.fixture
def server(user):
    with serving(user, "--port", "0", "--no-open") as running:
        yield running


# Not for the session: while Playwright runs, no other test in the process can start an event loop.
@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if CHROMIUM is None:
        (pytest.fail if IN_CI else pytest.skip)("Chromium is not installed: apt-get install chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.defpath, "LANG": "C.UTF-8"}
        yield playwright.chromium.launch(executable_path=CHROMIUM, env=environment)


@pytest.fixture
def page(browser, server):
    """It fails the test on a console error, a script's alert, or a request to anywhere but the server."""
    with browser.new_context(locale="en-GB", timezone_id="UTC") as context:
        opened = context.new_page()
        opened.set_default_timeout(PATIENCE)
        opened.faults = faults = []
        opened.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        opened.on("pageerror", lambda error: faults.append(str(error)))
        opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        own = f"http://127.0.0.1:{server.port}/"
        opened.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield opened
        assert faults == []
