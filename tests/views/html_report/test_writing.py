import os

import pytest

from hypref_server.views.html_report.axes import histogram_axis
from tests.support.corpora import write_files
from tests.support.terminal import run

FILES = {"hyp.txt": "a boat\n", "ref.html": "a ferry\n", "hyp.other.txt": "a ship\n"}


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path, FILES)
    return tmp_path


def report(folder, output):
    return run(folder, "report", "hyp.txt", "-r", "ref.html", "-o", output)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("hyp.txt", "one of the report's inputs"),
        ("./ref.html", "one of the report's inputs"),
        ("link.html", "one of the report's inputs"),
        ("hyp.other.txt", "is no earlier report of hyp.txt"),
        ("missing/report.html", "there is no folder missing"),
        (".", "is a directory"),
    ],
)
def test_nothing_but_a_page_is_overwritten(folder, output, message):
    os.link(folder / "hyp.txt", folder / "link.html")
    result = report(folder, output)
    assert result.exit_code == 2
    assert message in result.stderr
    assert {name: (folder / name).read_text("utf-8") for name in FILES} == FILES


def test_the_same_input_gives_the_same_page(folder):
    report(folder, "report.html")
    assert report(folder, "report.html").stdout == ""
    assert (folder / "report.html").read_bytes() + b"\n" == report(folder, "-").stdout_bytes


def test_the_page_may_load_nothing_and_names_no_folder(folder):
    page = run(folder, "report", folder / "hyp.txt", "-r", folder / "ref.html", "-o", "-").stdout
    assert 'http-equiv="Content-Security-Policy" content="default-src &#39;none&#39;' in page
    assert folder.name not in page


def test_an_outlier_does_not_squeeze_the_plot():
    labels = histogram_axis([*range(101), *range(101), 5000], "%")["labels"]
    assert [labels[0], labels[-1]] == ["0–5%", "95% and up"]
