"""The manual's commands, code, settings and links, run as they are written.

A reader follows each page from top to bottom in a copy of `examples`, so a block may build on those above it.

| Block | What the reader does |
|---|---|
| `sh` | runs the lines that start with `hypref` |
| `console` | runs each `$` line. It prints all that is shown and no more, spacing aside; `…` skips lines |
| `python` | runs it, as a doctest if it has prompts |
| `toml title="FILE"` | saves it as that file |
| `diff title="FILE"` | makes those changes to that file |

A command must succeed, unless `echo $?` comes next and shows its status.
"""

import doctest
import os
import re
import shutil
import subprocess
import sysconfig
import tomllib
from contextlib import chdir

import pytest
from markdown_it import MarkdownIt

from hypref.options import merge
from hypref_server.project.settings.schema import build_settings
from tests.support.corpora import ROOT, data_path
from tests.support.metric_names import MODEL_METRICS
from tests.support.platforms import WINDOWS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# Files of the evaluation data that a page uses in place of the examples, and their folders.
REAL_FILES = {"mqm-ted21.": "human"}
RUNNABLE = ("sh", "console", "python", "diff")


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def fences(page):
    """The language, the title and the text of each fenced block."""
    for token in tokens(page):
        if token.type == "fence":
            language, _, title = token.info.partition(" title=")
            yield language, title.strip('"'), token.content


def blocks(page, *languages):
    return [text for language, _, text in fences(page) if language in languages]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def needs_a_model(code):
    return any(re.search(rf"""["' ,]{name}\b""", code) for name in MODEL_METRICS)


def is_shown(shown, printed):
    def spaced_alike(text):
        return [" ".join(line.split()) + "\n" for line in text.splitlines() if line.strip()]

    pattern = "".join(r"(?:.*\n)*" if line == "…\n" else re.escape(line) for line in spaced_alike(shown))
    return re.fullmatch(pattern, "".join(spaced_alike(printed))) is not None


class Reader:
    """One terminal and one Python session, in a folder of the reader's own."""

    def __init__(self, folder):
        self.folder, self.names = folder, {}

    def follow(self, language, title, text):
        match language:
            case "sh":
                for command in re.findall(r"^hypref .*", text, flags=re.MULTILINE):
                    assert self.run(command)
            case "console":
                self.run_session(text)
            case "python" if not needs_a_model(text):
                self.run_python(text)
            case "diff":
                self.edit(self.folder / title, text)
            case "toml" if title:
                (self.folder / title).write_text(text, encoding="utf-8")

    def run(self, command, status=0):
        if command.startswith("cd "):
            self.folder /= command.removeprefix("cd ")
            return ""
        if WINDOWS or not shutil.which("bash"):
            pytest.skip("the commands are written for bash, and their output has POSIX paths")
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=next((data_path(name) for file, name in REAL_FILES.items() if file in command), self.folder),
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == status, f"$ {command}\n{done.stdout}"
        return done.stdout

    def run_session(self, text):
        steps = re.findall(r"\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", text)
        assert steps
        for command, shown, status in steps:
            printed = self.run(command, int(status or 0))
            assert is_shown(shown, printed), f"$ {command}\n{printed}"

    def run_python(self, text):
        with chdir(self.folder):
            if text.startswith(">>>"):
                test = doctest.DocTestParser().get_doctest(text, self.names, "the page", None, 0)
                assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
                self.names = test.globs
            else:
                exec(text, self.names)

    def edit(self, file, diff):
        text = file.read_text(encoding="utf-8")
        for old, new in re.findall(r"^-(.*)\n\+(.*)$", diff, flags=re.MULTILINE):
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        file.write_text(text, encoding="utf-8")


@each([page for page in PAGES if blocks(page, *RUNNABLE)])
def test_a_reader_gets_what_the_page_shows(page, tmp_path):
    """The reference's commands run in `examples`; the README's and the guides' in the folder above it."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    reader = Reader(tmp_path / "examples" if page.parent.name == "reference" else tmp_path)
    for fence in fences(page):
        reader.follow(*fence)


@pytest.mark.parametrize(
    ("shown", "accepted"),
    [("a  1\nb\nc", True), ("a 1\n…\nc", True), ("…\nb\n…", True), ("a 1\nc", False), ("…\nc\nb\n…", False)],
)
def test_output_is_shown_whole_and_in_order(shown, accepted):
    assert is_shown(shown, "a 1\n\nb\nc\n") == accepted


@each([page for page in PAGES if blocks(page, "toml") and page.stem != "editor"])  # which has Helix's
def test_settings_are_valid(page):
    for block in blocks(page, "toml"):
        build_settings(merge(tomllib.loads(block)), None)


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[index + 1].content for index, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    return [target for target in targets if target and "://" not in target]


@each([*PAGES, ROOT / "CHANGELOG.md", ROOT / "NOTICE.md"])
def test_links_lead_somewhere(page):
    def is_broken(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    assert list(filter(is_broken, links(page))) == []


def test_the_readme_leads_to_every_page():
    assert {page.relative_to(ROOT).as_posix() for page in PAGES[1:]} - set(links(PAGES[0])) == set()


def test_pages_and_files_that_are_named_exist():
    """Pages that the source names, and scripts and benchmarks that the pages name."""
    folders = ("metrics", "server", "scripts", "tests", "client-vscode/src")
    sources = [file for folder in folders for file in (ROOT / folder).rglob("*.[pt][ys]")]
    code, manual = ("".join(file.read_text(encoding="utf-8") for file in files) for files in (sources, PAGES))
    named = {*re.findall(r"\bdocs/[\w/-]+\.md", code), *re.findall(r"\bscripts/\w+\.py", manual)}
    named |= {f"tests/benchmarks/{name}.py" for name in re.findall(r"tests\.benchmarks\.(\w+)", manual)}
    assert [name for name in named if not (ROOT / name).exists()] == []
