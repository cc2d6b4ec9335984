"""Real VS Code: code-server on the loopback address, driven through Chromium."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager
from urllib.parse import quote

from playwright.sync_api import TimeoutError as NotThereError
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import require

QUIET_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
    "workbench.reduceMotion": "on",  # without a GPU, animations take much of a core
    "editor.cursorBlinking": "solid",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.enableExperiments": False,
    "chat.disableAIFeatures": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "json.schemaDownload.enable": False,
    "security.workspace.trust.startupPrompt": "never",
}

expect.set_options(timeout=60_000)


def code_server_command():
    """conda-forge's launcher runs whichever Node is on PATH, so its own Node is called instead."""
    launcher = require("code-server")
    entry = launcher.parents[1] / "share/code-server/out/node/entry.js"
    return [launcher.with_name("node"), entry] if entry.exists() else [launcher]


@contextmanager
def vscode(scratch, vsix, folder, settings=None, trusted=True, path=None, size=(1280, 800), others=()):
    """A fresh profile with the extension and any `others` installed, and `folder` open."""
    command = [
        *code_server_command(),
        "--user-data-dir",
        scratch / "user",
        "--extensions-dir",
        scratch / "ext",
    ]
    environment = os.environ | {
        "EXTENSIONS_GALLERY": "{}",
        "XDG_CONFIG_HOME": str(scratch / "config"),
        "XDG_DATA_HOME": str(scratch / "data"),
        "PATH": path or os.environ["PATH"],
        "VSCODE_CLI": "1",  # or else VS Code takes its PATH from a login shell
    }
    settings_file = scratch / "user/User/settings.json"
    settings_file.parent.mkdir(parents=True, exist_ok=True)
    settings_file.write_text(json.dumps(QUIET_SETTINGS | (settings or {})), "utf-8")
    packages = [f"--install-extension={package}" for package in (vsix, *others)]
    subprocess.run([*command, *packages], env=environment, check=True, capture_output=True)

    command += [
        "--auth",
        "none",
        "--bind-addr",
        "127.0.0.1:0",
        "--disable-telemetry",
        "--disable-update-check",
    ]
    command += ["--disable-proxy", *(["--disable-workspace-trust"] if trusted else [])]
    with ExitStack() as stack:
        log = stack.enter_context((scratch / "code-server.log").open("wb"))
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log, start_new_session=True)
        stack.callback(server.wait)
        stack.callback(os.killpg, server.pid, signal.SIGKILL)
        address = until(
            lambda: re.search(r"listening on (http\S+)", (scratch / "code-server.log").read_text("utf-8"))
        )[1]
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=require("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"],
        )
        stack.callback(browser.close)
        page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.set_default_timeout(60_000)
        page.goto(f"{address}?folder={quote(str(folder))}")
        expect(page.locator(".explorer-folders-view .monaco-list-row").first).to_be_visible(timeout=120_000)
        yield Window(page, folder, scratch)


def until(probe, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return result


def appears(locator, seconds=5):
    try:
        expect(locator).to_be_visible(timeout=seconds * 1000)
    except AssertionError:
        return False
    return True


class Window:
    def __init__(self, page, folder, scratch):
        self.page = page
        self.folder = folder
        self.scratch = scratch
        self.editor = page.locator(".editor-group-container.active .monaco-editor").first
        self.scores = page.locator('[id="hypref.hypref.scores"]')
        self.reference = page.locator('[id="hypref.hypref.reference"]')
        self.review = page.locator('[id="hypref.hypref.review"]')
        self.cursor = page.locator('[id="status.editor.selection"]')
        self.panel = page.frame_locator("iframe.webview").frame_locator("#active-frame").locator("body")
        self.language = page.locator('[id="status.editor.mode"]')
        self.problems = page.locator('[id="status.problems"] a')
        self.notifications = page.locator(".notifications-toasts")

    def pick(self, text, row, timeout=None):
        """Types into the open quick pick and takes the first row, once that holds `row`."""
        first = self.page.locator(".quick-input-list .monaco-list-row").first
        self.page.locator(".quick-input-box input").fill(text, timeout=timeout)
        expect(first).to_contain_text(row, timeout=timeout)
        self.page.keyboard.press("Enter")

    def asks(self, question):
        """What is typed before a question stands is wiped."""
        box = self.page.locator(".quick-input-box input")
        expect(box).to_have_attribute("placeholder", re.compile(question))
        expect(box).to_have_value("")
        return box

    def answer(self, question, text):
        self.asks(question).press_sequentially(text, delay=20)
        self.page.keyboard.press("Enter")

    def row(self, text):
        """Of the review view."""
        return self.page.locator(
            ".sidebar .monaco-list-row", has_text=re.compile(f"^\\s*{re.escape(text)}")
        ).first

    def click_row(self, text, part=".monaco-icon-name-container"):
        """The pointer is taken away: left there, it would raise a tooltip over the next row."""
        self.row(text).locator(part).click()
        self.page.mouse.move(640, 3)

    def from_palette(self, text, row):
        """It makes its list as it opens, and in a young window commands and files are missing from that."""

        def picked():
            self.page.keyboard.press("F1")
            try:
                self.pick(text, row, timeout=3000)
            except (AssertionError, NotThereError):  # or something has taken the focus, and closed it
                self.page.keyboard.press("Escape")
                return False
            return True

        until(picked)

    def command(self, name):
        self.from_palette(f">{name}", name)

    def open(self, name):
        self.from_palette(str(self.folder / name), name.rpartition("/")[2])
        expect(self.page.locator(".editor-group-container.active .tab.active")).to_contain_text(
            name.rpartition("/")[2]
        )
        expect(self.editor.locator(".view-line").first).to_be_attached()

    def open_scored(self, name):
        """Returns once the status bar and the keys are this draft's, and no longer the last one's."""
        self.open(name)
        in_markdown = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", name.rpartition("/")[2])
        label = re.compile(re.escape(f"**{in_markdown}**"))
        expect(self.scores).to_have_attribute("aria-label", label, timeout=120_000)

    def restart_server(self):
        """Returns once the old one has ended."""

        def starts():
            logs = self.scratch.glob("user/logs/*/*/hypref.hypref/hypref.log")
            return sum(log.read_text("utf-8").count("hypref_server serve") for log in logs)

        earlier = starts()
        self.command("hypref: Restart Server")
        until(lambda: starts() > earlier)

    def explorer(self):
        """With the active file in focus."""
        self.command("File: Reveal Active File in Explorer View")
        return self.page.locator(".explorer-folders-view")

    def go(self, line, column=1):
        self.page.keyboard.press("F1")
        self.pick(f":{line}:{column}", f"line {line}")
        expect(self.cursor).to_contain_text(f"Ln {line},")

    def line(self, text):
        """The line on screen that holds this text, with its inlay hint."""
        return self.editor.locator(".view-line", has_text=text)

    def hover(self):
        """Asks again if need be: VS Code closes a hover when new hints make the line wrap."""
        hover = self.editor.locator(".monaco-hover:not(.hidden)", has_text="Diff").first

        def stays_open():
            self.page.keyboard.press("Control+k")
            self.page.keyboard.press("Control+i")
            self.page.wait_for_timeout(700)
            return hover.is_visible()

        until(stays_open)
        return hover

    def close_all(self):
        self.page.keyboard.press("Escape")
        while count := self.page.locator(".tab").count():
            self.command("View: Revert and Close Editor")
            expect(self.page.locator(".tab")).to_have_count(count - 1)
