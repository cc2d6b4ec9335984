"""`--since` on `check` and `score`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import TER

from hypref_server.views.segment.word_edits import brief_difference, marked, word_difference
from tests.support.corpora import data_path, read_lines, write_files
from tests.support.repositories import commit, git
from tests.support.sentences import text
from tests.support.terminal import run, run_json

SOURCE = ["Die Fähre legt um 12 Uhr ab.", "Hunde sind an der Leine zu führen.", "Bei Sturm fahren wir nicht."]
DRAFT = ["The ferry leaves at 12.", "Dogs are on the line to lead.", "We do not sail in a storm."]
BETTER = "Dogs must be kept on a lead."


def po(*entries):
    return 'msgid ""\nmsgstr "Language: fr\\n"\n' + "".join(
        f'\nmsgid "{a}"\nmsgstr "{b}"\n' for a, b in entries
    )


def changes(folder, draft, since):
    found = run_json(folder, "score", draft, "--since", since)["since"]["changes"]
    return [(each["kind"], each["line"], each["before"], each["after"]) for each in found]


def test_the_earlier_version_excuses_no_fault(tmp_path):
    shared = ("Board 15 minutes early.", "Embarquez 50 minutes avant.")
    before = po(shared, ("Thanks, %s", "Merci"), ("Pier", "Quai"))
    write_files(
        tmp_path, {"old.po": before, "fr.po": po(shared, ("Thanks, %s", "Merci bien"), ("Fare", "Tarif"))}
    )
    plain = run_json(tmp_path, "check", "fr.po")["findings"]
    report = run_json(tmp_path, "check", "fr.po", "--since", "old.po")
    assert [each["code"] for each in plain] == ["number", "placeholder"]
    assert [each for each in report["findings"] if each["severity"] != "hint"] == plain
    assert [
        (each["code"], each["id"], each["message"]) for each in report["findings"] if each not in plain
    ] == [
        ("changed", "Thanks, %s", "Merci{+ bien+}"),
        ("removed", "Pier", "[-Quai-]"),
        ("new", "Fare", "{+Tarif+}"),
    ]
    assert [report["since"][kind] for kind in ("changed", "new", "removed")] == [1, 1, 1]


def test_an_earlier_version_that_is_named_like_a_reference_is_none(tmp_path):
    write_files(
        tmp_path, {"hyp.txt": "It leaves at 14.\n", "ref.txt": "It goes at 14.\n", "src.txt": "Um 12.\n"}
    )
    report = run_json(tmp_path, "check", "hyp.txt", "--since", "ref.txt")
    assert {each["code"] for each in report["findings"]} == {"changed", "number"}


def test_a_revision_under_another_name_is_checked_against_the_drafts_source(tmp_path):
    files = {
        "draft.en.txt": DRAFT,
        "source.de.txt": SOURCE,
        "second.en.txt": [DRAFT[0].replace("12", "14"), *DRAFT[1:]],
    }
    write_files(tmp_path, {name: text(lines) for name, lines in files.items()})
    report = run_json(tmp_path, "check", "second.en.txt", "--since", "draft.en.txt")
    assert {each["code"] for each in report["findings"]} == {"changed", "number"}


def test_catalogues_of_a_project_are_traced_by_key_and_with_their_source(tmp_path):
    source, target = (
        {"wait": "Wait 30 seconds", "pier": "To the pier"},
        {"wait": "30 Sekunden warten", "pier": "Zum Anleger"},
    )
    commit(tmp_path, {"locales/en.json": json.dumps(source), "locales/de.json": json.dumps(target)})
    now = {"en": source | {"wait": "Wait 40 seconds"}, "de": {"pier": "Zum Steg", "wait": target["wait"]}}
    write_files(tmp_path / "locales", {f"{name}.json": json.dumps(own) for name, own in now.items()})
    [found] = run_json(tmp_path, "check", ".", "--since", "HEAD")["since"]
    assert [(each["id"], each["before"], each["earlier_source"]) for each in found["changes"]] == [
        ("pier", "Zum Anleger", None),
        ("wait", target["wait"], source["wait"]),
    ]


def test_a_change_fails_no_build(tmp_path):
    write_files(tmp_path, {"old.txt": text(DRAFT), "new.txt": text([DRAFT[0], BETTER])})
    assert run(tmp_path, "check", "new.txt", "--since", "old.txt", "--fail-on", "information").exit_code == 0


def test_hter_is_the_ter_of_the_earlier_version_against_its_correction(tmp_path):
    now = [DRAFT[0], BETTER, "In a storm we do not sail."]
    write_files(tmp_path, {"old.txt": text(DRAFT), "new.txt": text(["Welcome on board!", *now])})
    report = run_json(tmp_path, "score", "new.txt", "--since", "old.txt", "--lines")
    assert report["corpus"]["hter"]["score"] == pytest.approx(TER().corpus_score(DRAFT, [now]).score)
    assert (report["corpus"]["touched"]["score"], report["notices"]) == (0.75, [])
    each = [TER().sentence_score(old, [new]).score for old, new in zip(DRAFT, now, strict=True)]
    assert [line["scores"]["hter"]["score"] for line in report["lines"]] == pytest.approx([None, *each])
    table = run(tmp_path, "score", "new.txt", "--since", "old.txt", "--lines", "--format", "tsv").stdout
    assert table.splitlines()[:3] == ["segment\tline\tid\thter", "1\t1\t\t", "2\t2\t\t0.0"]


def test_a_real_revision_has_the_changes_and_the_hter_of_its_lines():
    folder = data_path("revision/asics")
    draft, revised = (read_lines(folder / name) for name in ("draft.de.txt", "revised.de.txt"))
    found = run_json(folder, "score", "revised.de.txt", "--since", "draft.de.txt")["since"]
    lines = [(n, n) for n, (old, new) in enumerate(zip(draft, revised, strict=True), start=1) if old != new]
    assert [(each["earlier_segment"], each["segment"]) for each in found["changes"]] == lines
    assert found["hter"] == pytest.approx(TER().corpus_score(draft, [revised]).score)


def test_scores_against_a_reference_stay_as_they_are(tmp_path):
    write_files(
        tmp_path, {"old.txt": text(DRAFT), "hyp.txt": text([BETTER] * 3), "ref.txt": text(DRAFT[::-1])}
    )
    alone, since = (
        run_json(tmp_path, "score", "hyp.txt", *more)["corpus"] for more in ((), ("--since", "old.txt"))
    )
    assert list(since) == [*alone, "hter", "touched"]
    assert {name: since[name] for name in alone} == alone


def test_git_gives_the_source_as_it_was_too(tmp_path):
    commit(tmp_path, {"de/draft.txt": text(DRAFT), "de/source.txt": text(SOURCE)})
    source = ["Willkommen an Bord!", SOURCE[1], SOURCE[0].replace("12", "14")]
    write_files(
        tmp_path,
        {"de/draft.txt": text(["Welcome!", "Leash your pet.", DRAFT[0]]), "de/source.txt": text(source)},
    )
    found = run_json(tmp_path, "score", "de/draft.txt", "--since", "HEAD")["since"]
    assert {(each["kind"], each["earlier_segment"], each["segment"]) for each in found["changes"]} == {
        ("new", None, 1),
        ("changed", 2, 2),
        ("changed", 1, 3),
        ("removed", 3, None),
    }
    assert found["touched"] == 2 / 3
    assert (
        "Only the source: Die Fähre legt um [-12-]{+14+} Uhr ab."
        in run(tmp_path, "check", "de/draft.txt", "--since", "HEAD").stdout
    )


def test_a_copy_of_the_folder_gives_the_source_as_it_was_too(tmp_path):
    write_files(tmp_path, {"v1/draft.txt": text(DRAFT), "v1/source.txt": text(SOURCE)})
    now = {"draft.txt": [DRAFT[0], "Welcome!", DRAFT[2]], "source.txt": [SOURCE[0], "Willkommen!", SOURCE[2]]}
    write_files(tmp_path / "v2", {name: text(lines) for name, lines in now.items()})
    expected = [("removed", 2, DRAFT[1], None), ("new", 2, None, "Welcome!")]
    assert (
        changes(tmp_path, "v2/draft.txt", "v1/draft.txt")
        == changes(tmp_path, "v2/draft.txt", "v1")
        == expected
    )


def test_a_draft_is_followed_through_renames_and_rewrites(tmp_path):
    first = commit(tmp_path, {"first [1].txt": text(DRAFT)})
    git(tmp_path, "mv", "first [1].txt", "zweite Fassung ä.txt")
    commit(tmp_path)
    commit(tmp_path, {"zweite Fassung ä.txt": text(line.upper() for line in DRAFT)})
    git(tmp_path, "mv", "zweite Fassung ä.txt", "third.txt")
    write_files(tmp_path, {"third.txt": text([DRAFT[0], BETTER, DRAFT[2]])})
    assert changes(tmp_path, "third.txt", first) == [("changed", 2, DRAFT[1], BETTER)]


def test_a_draft_that_was_added_since_is_all_new(tmp_path):
    commit(tmp_path, {"notes.md": "To do\n"})
    commit(tmp_path, {"draft.txt": text(DRAFT)})
    report = run_json(tmp_path, "score", "draft.txt", "--since", "HEAD~1")
    assert (report["since"]["new"], report["since"]["hter"]) == (3, None)
    assert "so all of it is new" in report["notices"][0]


@pytest.mark.parametrize(
    ("draft", "since", "said"),
    [
        ("kept/fr.po", "nowhere", "has no such revision"),
        ("kept/fr.po", "--help", "has no such revision"),
        ("kept/fr.po", "", "Name the earlier version"),
        ("kept/fr.po", "kept/fr.po", "is the draft itself"),
        ("kept/fr.po", "broken.po", "broken.po, line 1"),
        ("kept/new.po", "HEAD", "git does not track it"),
        ("loose.po", "HEAD", "loose.po is not in a git repository"),
        ("loose.po", "kept", "The folder kept holds no earlier version"),
    ],
)
def test_a_version_that_cannot_be_had_is_refused_with_its_cause(tmp_path, draft, since, said):
    catalog = po(("Pier", "Quai"))
    commit(tmp_path / "kept", {"fr.po": catalog})
    write_files(tmp_path, {"kept/new.po": catalog, "loose.po": catalog, "broken.po": 'msgid "Pier'})
    result = run(tmp_path, "check", draft, f"--since={since}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr


def test_without_git_only_a_file_serves(tmp_path, monkeypatch):
    write_files(tmp_path, {"old.txt": text(DRAFT), "new.txt": text(DRAFT)})
    monkeypatch.setenv("PATH", "")
    assert "git cannot be run" in run(tmp_path, "score", "new.txt", "--since", "HEAD").stderr
    assert changes(tmp_path, "new.txt", "old.txt") == []


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ("We sell ice cream here", "We sell ice-cream here", "We sell [-ice cream-]{+ice-cream+} here"),
        ("Pier 3", "Pier\u00a03", "Pier[-␣-]{+⍽+}3"),
        ("the ferry", "The ferry", "[-the-]{+The+} ferry"),
        ("渡轮六点出发。", "渡轮七点出发。", "渡轮[-六-]{+七+}点出发。"),
    ],
)
def test_even_the_slightest_change_can_be_seen(before, after, shown):
    assert marked(brief_difference(before, after)) == shown


@given(*[st.text("ab ,\u00a0\n中é\u0301", max_size=12)] * 2)
def test_a_word_difference_holds_both_texts(before, after):
    spans = word_difference(before, after)
    assert "".join(span.text for span in spans if span.style != "added") == before
    assert "".join(span.text for span in spans if span.style != "removed") == after


def test_an_entry_whose_msgid_was_edited_has_changed(tmp_path):
    storm = "We do not sail in a storm", "Nous ne partons pas par tempête"
    now = po(("Fare", "Tarif"), ("The pier", "Quai"), (f"{storm[0]} or fog", f"{storm[1]} ni brume"))
    write_files(tmp_path, {"old.po": po(("Pier", "Quai"), storm, ("Dogs", "Chiens")), "fr.po": now})
    found = run_json(tmp_path, "score", "fr.po", "--since", "old.po")["since"]["changes"]
    assert [(each["kind"], each["earlier_source"]) for each in found] == [
        ("new", None),
        ("changed", "Pier"),
        ("changed", storm[0]),
        ("removed", "Dogs"),
    ]


def test_a_change_of_case_is_no_edit_but_touches_its_segment(tmp_path):
    write_files(tmp_path, {"old.po": po(("Pier", "quai")), "fr.po": po(("Pier", "Quai"))})
    since = run_json(tmp_path, "score", "fr.po", "--since", "old.po")["since"]
    assert (since["hter"], since["touched"], since["changed"]) == (0, 1, 1)
