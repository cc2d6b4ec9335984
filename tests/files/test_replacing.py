"""An export or a report replaces nothing but an earlier one of the same draft, unless that is confirmed."""

import json
import os
import re
import shutil
import stat
import subprocess

import pytest

from hypref_server.files.reading import read_text
from hypref_server.files.writing import write_atomically
from hypref_server.workspace.documents import keep_snapshot
from tests.support.corpora import write_files
from tests.support.lsp import area
from tests.support.platforms import WINDOWS, posix_only, symlink
from tests.support.programs import HYPREF
from tests.support.terminal import run

PAIR = {"hyp.txt": "we row at dawn\nit rains\n", "ref.txt": "we sail at dawn\nit pours\n"}
OTHER_WORK = {
    "hypref.toml": 'terms = "glossary.tsv"\n',
    "glossary.tsv": "source\ttarget\nboat\tBoot\n",
    "hyp.txt.baseline": "we drift at dawn\nit rains\n",
    "budget.csv": "\ufeffsegment,cost\r\n1,20\r\n",
    "index.html": "<!doctype html><title>hyp.txt · hypref report</title>",
    "log.jsonl": '{"id": "a"}\n',
    "sheet": b"PK\x03\x04\xff",
    "wmt.tsv": "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\tcomment\n"
    "x\td\t1\t1\tr\t\twe <v>row</v> at dawn\tStyle\tMinor\t\n",
    "empty/hypref.toml": "",
}
EXPORT, REPORT = ("annotations", "export"), ("report", "-r", "ref.txt")
FORMATS = ["tsv", "csv", "jsonl"]
as_root = pytest.mark.skipif(WINDOWS or os.geteuid() != 0, reason="only root may give files away")


def annotate(folder, draft, line, rater="ann"):
    mark = {"line": line, "start": 0, "end": 2, "category": "Style", "severity": "minor", "rater": rater}
    assert run(folder, "annotations", "import", draft, "-", stdin=json.dumps(mark)).exit_code == 0


def forget_what_was_written(folder):
    """As on another machine."""
    return shutil.copytree(folder, folder.with_name(f"{folder.name}-moved"))


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "work"
    write_files(folder, PAIR | OTHER_WORK | {"hyp.b.txt": "we swim at dawn\nit rains\n"})
    annotate(folder, "hyp.txt", 1)
    annotate(folder, "hyp.b.txt", 1)
    return folder


def writes(folder, command, draft, target, *flags):
    """A refusal must leave the file as it was, and say how to confirm."""
    before = (folder / target).read_bytes() if (folder / target).exists() else None
    result = run(folder, *command, draft, "-o", target, *flags)
    if result.exit_code:
        assert (result.exit_code, "--force" in result.stderr) == (2, True), result.stderr
        assert (folder / target).read_bytes() == before
    return result.exit_code == 0


@pytest.mark.parametrize("command", [EXPORT, REPORT], ids=["export", "report"])
def test_other_work_is_replaced_only_by_force(folder, command):
    for target in (*OTHER_WORK, "hyp.b.txt", "hyp.b.txt.annotations.jsonl"):
        assert not writes(folder, command, "hyp.txt", target)
    assert writes(folder, command, "hyp.txt", "index.html", "--force")
    assert "row" in (folder / "index.html").read_text("utf-8")
    assert run(folder, *command, "hyp.txt", "-o", "ref.txt", "--force").exit_code == 2


@pytest.mark.parametrize("command", [EXPORT, REPORT], ids=["export", "report"])
def test_other_work_is_not_replaced_through_a_link(folder, command):
    symlink(folder / "link.html", "glossary.tsv")
    assert not writes(folder, command, "hyp.txt", "link.html")


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize("target", ["out.html", *(f"out.{kind}" for kind in FORMATS)])
def test_our_own_output_is_replaced_and_another_drafts_is_not(folder, target, moved):
    command, other = (REPORT, EXPORT) if target == "out.html" else (EXPORT, REPORT)
    (folder / target).touch()
    assert writes(folder, command, "hyp.txt", target)
    folder = forget_what_was_written(folder) if moved else folder
    assert not writes(folder, command, "hyp.b.txt", target)
    assert not writes(folder, other, "hyp.txt", target)
    annotate(folder, "hyp.txt", 2)
    write_files(folder, {"hyp.txt": "we sail at dawn\nit rains\n"})
    assert writes(folder, command, "hyp.txt", target)


@pytest.mark.parametrize("kind", FORMATS)
def test_an_export_may_lose_its_raters_deleted_annotations_but_not_a_colleagues(folder, kind):
    sidecar = folder / "hyp.txt.annotations.jsonl"
    first = sidecar.read_text("utf-8")
    for rater in ("ann", "bob"):
        annotate(folder, "hyp.txt", 2, rater)
        assert writes(folder, EXPORT, "hyp.txt", f"{rater}.{kind}")
        sidecar.write_text(first, "utf-8")
    moved = forget_what_was_written(folder)
    assert writes(moved, EXPORT, "hyp.txt", f"ann.{kind}")
    assert not writes(moved, EXPORT, "hyp.txt", f"bob.{kind}")
    sidecar.unlink()
    assert writes(folder, EXPORT, "hyp.txt", f"ann.{kind}")


@pytest.mark.parametrize("command", [EXPORT, ("report",)], ids=["export", "report"])
def test_a_copy_in_another_folder_is_another_draft(folder, command):
    shutil.copytree(folder, folder / "b")
    assert writes(folder, command, "hyp.txt", "out")
    assert not writes(folder, command, "b/hyp.txt", "out")


@pytest.mark.parametrize("marked", [True, False])
def test_a_report_tells_drafts_of_one_name_apart_without_the_cache(folder, marked):
    write_files(folder, {"b/hyp.txt": "we swim at dusk\nit hails\n"})
    assert writes(folder, REPORT, "hyp.txt", "out.html")
    if not marked:
        page = (folder / "out.html").read_text(encoding="utf-8")
        write_files(folder, {"out.html": re.sub('<meta name="hypref-drafts".*', "", page)})
    moved = forget_what_was_written(folder)
    assert not writes(moved, REPORT, "b/hyp.txt", "out.html")
    assert writes(moved, REPORT, "hyp.txt", "out.html")


@pytest.mark.parametrize("kind", FORMATS)
def test_an_export_in_which_somebody_has_changed_a_judgement_is_their_work(folder, kind):
    target = f"out.{kind}"
    assert writes(folder, EXPORT, "hyp.txt", target)
    (folder / target).write_bytes((folder / target).read_bytes().replace(b"Style", b"Other", 1))
    assert not writes(folder, EXPORT, "hyp.txt", target)


def test_a_spreadsheet_with_a_column_of_notes_is_somebodys_work(folder):
    assert writes(folder, EXPORT, "hyp.txt", "out.csv")
    header, row = (folder / "out.csv").read_text("utf-8").splitlines()
    write_files(folder, {"out.csv": f"{header},notes\r\n{row},ask Ann\r\n"})
    assert not writes(folder, EXPORT, "hyp.txt", "out.csv")


@pytest.mark.parametrize("command", [EXPORT, REPORT], ids=["export", "report"])
def test_no_output_takes_the_place_of_a_sidecar_or_of_settings_to_come(folder, command):
    result = run(folder, *command, "hyp.txt", "-o", "hyp.txt.baseline.annotations.jsonl")
    assert "is where the annotations of hyp.txt.baseline are kept" in result.stderr
    assert "named like a settings file" in run(folder, *command, "hyp.txt", "-o", "pyproject.toml").stderr
    assert run(folder, *command, "hyp.txt", "-o", "hyp.txt.annotations.jsonl", "--force").exit_code == 2


@posix_only("/dev/stdout")
def test_a_pipe_is_written_to(folder):
    command = [*HYPREF, *REPORT, "hyp.txt", "-o", "/dev/stdout"]
    assert b"<!doctype html>" in subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout


async def test_an_editor_is_told_that_it_may_ask(serve):
    client = await serve(PAIR | OTHER_WORK)
    client.open("hyp.txt")
    await client.annotate("hyp.txt", area(0, 3, 0, 6))
    export = {"uri": client.uri("hyp.txt"), "target": client.uri("budget.csv"), "format": "csv"}
    params = {"command": "hypref.exportAnnotations", "arguments": [export]}
    assert (await client.response("workspace/executeCommand", params))["error"]["data"] == {"canForce": True}
    await client.execute("hypref.exportAnnotations", **export, force=True)
    await client.execute("hypref.exportAnnotations", **export)
    assert "we row at dawn" in (client.folder / "budget.csv").read_text("utf-8")


def access(path):
    return path.stat().st_uid, path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)


@as_root
def test_a_replaced_file_keeps_its_owner_group_and_mode_and_a_snapshot_takes_its_drafts(folder):
    sidecar, draft = folder / "hyp.txt.annotations.jsonl", folder / "hyp.b.txt"
    for path in (sidecar, draft):
        os.chown(path, 1234, 4321)
        path.chmod(0o660)
    annotate(folder, "hyp.txt", 2)
    (folder / "hyp.b.txt.baseline").symlink_to("nowhere")
    snapshot = keep_snapshot(draft, ["a"])
    assert snapshot.name == "hyp.b.txt.2.baseline"
    assert access(sidecar) == access(snapshot) == (1234, 4321, 0o660)


@as_root
def test_a_file_keeps_a_group_that_we_are_not_in(tmp_path, monkeypatch):
    path = tmp_path / "shared"
    path.write_text("the old text", "utf-8")
    os.chown(path, -1, 4321)

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    write_atomically(path, "new")
    assert (path.read_text("utf-8"), path.stat().st_gid, list(tmp_path.iterdir())) == ("new", 4321, [path])


def test_a_snapshot_is_in_the_encoding_that_it_declares(tmp_path):
    lines = ['<?xml version="1.0" encoding="ISO-8859-1"?>', "<xliff>Fähre</xliff>"]
    assert read_text(keep_snapshot(tmp_path / "de.xlf", lines)).splitlines() == lines
