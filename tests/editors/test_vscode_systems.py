"""The Systems view, in real VS Code."""

import re
import sys

from playwright.sync_api import expect

from tests.support.corpora import write_finished
from tests.support.vscode import appears, until, vscode

REFERENCE = [f"the ferry number {n} leaves the old harbour at noon" for n in range(30)]


def output(wrong):
    return [" ".join(["um"] * wrong + line.split()[wrong:]) for line in REFERENCE]


def test_checkpoints_are_ranked_as_they_come_and_can_be_opened_and_compared(tmp_path, vsix):
    work = tmp_path / "work"
    write_finished(
        work, {"ref.txt": REFERENCE, "hyp.step2000.txt": output(4), "hyp.step10000.txt": output(1)}
    )
    # These names pair with nothing, so only their folder tells their reference.
    write_finished(
        work,
        {"short/dev.ref": REFERENCE[:12], "short/one.txt": output(2)[:12], "short/two.txt": output(3)[:12]},
    )
    with vscode(tmp_path / "profile", vsix, work, {"hypref.server.path": sys.executable}) as window:
        page = window.page
        rows = page.locator(".sidebar .monaco-list-row[aria-level='2']", has_text="step")
        page.locator(".activitybar").get_by_role("tab", name="hypref").click()
        header = page.locator(".sidebar .pane-header", has_text="Systems")
        expect(header).to_have_attribute("aria-expanded", "false")
        logs = window.scratch.glob("user/logs/*/*/hypref.hypref/hypref.log")
        assert not any("serve" in log.read_text("utf-8") for log in logs)

        header.click()
        ranked = [re.compile(r"step10000[\d.]+ · rank 1"), re.compile(r"step2000[\d.]+ · rank 2")]
        expect(rows).to_have_text(ranked, timeout=120_000)
        expect(page.locator(".tab")).to_have_count(0)

        write_finished(work, {"hyp.step6000.txt": output(0)[:18]})
        expect(rows).to_have_text([*ranked, "step6000unfinished: 18 of 30"])
        write_finished(work, {"hyp.step6000.txt": output(0)})
        expect(rows).to_have_text(
            [re.compile(name) for name in ("step6000100.0 · rank 1", "step10000", "step2000")]
        )
        window.command("hypref: Sort Systems by Name")
        expect(rows).to_have_text([re.compile(name) for name in ("step2000", "step6000", "step10000")])

        window.click_row("step2000")
        expect(page.locator(".tab.active")).to_contain_text("hyp.step2000.txt")
        expect(window.scores).to_contain_text("WER 40.0%")
        assert not (work / "hypref.toml").exists()

        window.row("step10000").hover()
        window.row("step10000").get_by_role("button", name="Compare Systems").click()
        window.asks("saved in hypref.toml")
        window.pick("step2000", "step2000")
        expect(page.locator(".tab.active")).to_contain_text("hyp.step10000.txt")
        expect(window.line("▲").first).to_contain_text("WER 10% (−30)")

        page.locator(".sidebar .pane-header .title", has_text="Review").click()  # to make room
        window.click_row("two")
        expect(window.notifications).to_contain_text("pairs with no reference. Score it against dev.ref?")

        def compared():
            """The saved comparison has the rows drawn anew, and a click during that is on no row."""
            page.keyboard.press("Escape")
            window.click_row("two")
            window.row("one").locator(".monaco-icon-name-container").click(modifiers=["Control"])
            window.row("two").hover()
            window.row("two").get_by_role("button", name="Compare Systems").click()
            return appears(window.line("▼").first, 15)

        until(compared)
        expect(page.locator(".tab.active")).to_contain_text("two.txt")
        expect(window.line("▼").first).to_contain_text("WER 30% (+10)")
