"""What the three searches through a folder share, and where they differ on purpose."""

import os

from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.ranking.outputs import find_outputs
from hypref_server.files.disk import Disk
from hypref_server.project.pairing.folders import document_files
from hypref_server.project.walking import project_files
from tests.support.corpora import write_files
from tests.support.platforms import symlink

TEXT = "the ferry leaves at noon\n"


def searches(root):
    """The files under `runs` that `check`, `rank` and a corpus of documents each take."""
    folder = root / "runs"
    outputs = find_outputs([str(folder)], Inputs("", (str(root / "ref.txt"),)), Disk()).outputs
    found = project_files(folder), [each.path for each in outputs], document_files(folder).paths.values()
    return [[path.relative_to(folder).as_posix() for path in own if path.suffix == ".txt"] for own in found]


def test_no_search_enters_the_folders_of_tools(tmp_path):
    folders = "a", ".cache", "node_modules", "conda/lib/site-packages", "env/share"
    files = ["ref.txt", "runs/env/pyvenv.cfg", *(f"runs/{folder}/hyp.txt" for folder in folders)]
    write_files(tmp_path, dict.fromkeys(files, TEXT))
    assert searches(tmp_path) == [["a/hyp.txt"]] * 3


def test_only_a_project_is_without_what_git_ignores(tmp_path):
    files = dict.fromkeys(["ref.txt", "runs/a/hyp.txt", "runs/b/hyp.txt"], TEXT)
    write_files(tmp_path, files | {"runs/.gitignore": "b/\n"})
    assert searches(tmp_path) == [["a/hyp.txt"], *[["a/hyp.txt", "b/hyp.txt"]] * 2]


def test_outputs_and_documents_are_found_behind_links_and_a_run_is_ranked_once(tmp_path):
    write_files(tmp_path, dict.fromkeys(["ref.txt", "runs/a/hyp.txt", "scratch/hyp.txt"], TEXT))
    for link, target in {"b": "scratch", "latest": "runs/a", "a/loop": "runs"}.items():
        symlink(tmp_path / "runs" / link, tmp_path / target)
    both = ["a/hyp.txt", "b/hyp.txt"]
    assert searches(tmp_path) == [["a/hyp.txt"], both, [*both, "latest/hyp.txt"]]


def test_a_folder_of_outputs_that_cannot_be_read_is_named(tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):  # permissions would not stop an administrator
        if os.path.basename(path) == "closed":
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    write_files(tmp_path, dict.fromkeys(["ref.txt", "hyp.txt", "closed/hyp.txt"], TEXT))
    monkeypatch.setattr(os, "scandir", scandir)
    outputs, notices = find_outputs([str(tmp_path)], Inputs(""), Disk())
    assert [each.path for each in outputs] == [tmp_path / "hyp.txt"]
    assert notices == [f"Passed over {tmp_path / 'closed'}: permission denied."]
