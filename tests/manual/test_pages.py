"""The manual's commands, code, settings and links, run as they are written.

A `console` block's output must be what the command prints, less any lines that the page leaves out.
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

from hypref.metrics import METRICS
from hypref.options import merge
from hypref_server.project.settings.schema import build_settings
from tests.support.corpora import ROOT, data_path

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODEL_METRICS = list(METRICS)[list(METRICS).index("perplexity") :]
# Where the files of the blocks are that do not use the example.
REAL_FILES = {"hyp.GPT4-5shot.he.txt": "mt/wmt23.en-he", "mqm-ted21.": "human"}


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page, *languages):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info in languages]


def each_block(*languages):
    found = [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(blocks(page, *languages), start=1)
    ]
    return pytest.mark.parametrize("block", found)


@pytest.fixture
def example(tmp_path):
    """The example's files, both at hand and in `examples`."""
    for folder in (tmp_path, tmp_path / "examples"):
        shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
    return tmp_path


def run_in_shell(command, example):
    if not shutil.which("bash"):
        pytest.skip("the commands are written for bash")
    folder = next((data_path(name) for file, name in REAL_FILES.items() if file in command), example)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    done = subprocess.run(
        ["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == int("--fail-on" in command), f"{command}\n{done.stderr}"
    return done.stdout + done.stderr


def needs_a_model(code):
    return any(re.search(rf"""["' ,]{name}\b""", code) for name in MODEL_METRICS) and "logprobs" not in code


def commands():
    lines = (
        line
        for page in PAGES
        for block in blocks(page, "sh")
        for line in block.replace("\\\n", "").splitlines()
    )
    return [line for line in lines if line.startswith("hypref ")]


@pytest.mark.parametrize("command", [command for command in commands() if not needs_a_model(command)])
def test_commands_succeed(command, example):
    assert run_in_shell(command, example)


@each_block("console")
def test_commands_print_what_is_shown(block, example):
    for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *shown = session.splitlines()
        printed = [line.split() for line in run_in_shell(command, example).splitlines()]
        assert [line for line in shown if line.strip(" …") and line.split() not in printed] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_gives_what_is_shown(page, example):
    run_python(page, example, with_models=False)


def run_python(page, folder, with_models):
    names = {}
    with chdir(folder):
        for block in blocks(page, "python"):
            if needs_a_model(block) and not with_models:
                continue
            if block.startswith(">>>"):
                test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
                assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
                names = test.globs
            else:
                exec(block, names)


@each_block("toml")
def test_settings_are_valid(block):
    keys = tomllib.loads(block)
    if "language-server" not in keys and "editor" not in keys:  # which are Helix's
        build_settings(merge(keys), None)


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[index + 1].content for index, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    return [target for target in targets if target and "://" not in target]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def is_broken(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    assert list(filter(is_broken, links(page))) == []


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} - set(links(PAGES[0])) == set()
