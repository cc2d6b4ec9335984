import json

import pytest

from tests.support.corpora import data_path, write_files, write_lines
from tests.support.experiment import DOMAINS, OUTPUTS, REFERENCE, spoilt
from tests.support.terminal import run, run_json

SIZES = {"canary": 1, "news": 29, "chat": 30}


def sizes(report):
    return {name: group["segments"] for name, group in report["groups"].items()}


def write_part(folder, *domains):
    """Writes the files with only these domains' lines, in a folder of their own."""
    files = {"ref.txt": REFERENCE} | {f"hyp.{name}.txt": lines for name, lines in OUTPUTS.items()}
    kept = [at for at, domain in enumerate(DOMAINS) if domain in domains]
    write_lines(folder / "part", {name: [lines[at] for at in kept] for name, lines in files.items()})
    return folder / "part"


def test_a_group_is_scored_compared_and_ranked_as_its_lines_alone_are(folder):
    part, by = write_part(folder, "chat"), ["--by", "domains.tsv"]
    scored = run_json(folder, "score", "hyp.best.txt", *by)
    assert sizes(scored) == SIZES
    assert scored["corpus"] == run_json(folder, "score", "hyp.best.txt")["corpus"]
    assert scored["groups"]["chat"] == {
        "segments": 30,
        "corpus": run_json(part, "score", "hyp.best.txt")["corpus"],
    }
    pair = ["compare", "hyp.middle.txt", "hyp.alike.txt"]
    assert (
        run_json(folder, *pair, *by)["systems"][1]["groups"]["chat"]["corpus"]
        == run_json(part, *pair)["systems"][1]["corpus"]
    )
    systems = ["rank", *(f"hyp.{name}.txt" for name in OUTPUTS), "-m", "bleu"]
    assert run_json(folder, *systems, *by)["groups"]["chat"].items() <= run_json(part, *systems).items()
    for command in (["score", "hyp.best.txt"], pair, systems):
        for format in {"score": ["text", "tsv"], "compare": ["text"]}.get(command[0], ["text", "tsv"]):
            assert "chat" in run(folder, *command, *by, "--format", format).stdout


@pytest.mark.parametrize("command", ["compare", "rank"])
def test_bare_figures_have_a_line_for_each_system_and_group(folder, command):
    files, flags = ["hyp.best.txt", "hyp.middle.txt"], ["-m", "bleu,wer", "-b", "--by", "domains.tsv"]
    lines = [line.split("\t", 1) for line in run(folder, command, *files, *flags).stdout.splitlines()]
    assert ["best" in name for name, _ in lines] == [True] * len(SIZES) + [False] * len(SIZES)
    alone = [line for file in files for line in run(folder, "score", file, *flags).stdout.splitlines()]
    assert [figures for _, figures in lines] == alone


def test_segments_that_are_left_out_count_nowhere_and_the_signature_says_so(folder):
    part, metrics = write_part(folder, "news", "chat"), ["-m", "bleu,cider-d"]
    found = run_json(
        folder, "score", "hyp.middle.txt", *metrics, "--exclude", "domains.tsv=Canary", "--lines"
    )
    expected = run_json(part, "score", "hyp.middle.txt", *metrics)["corpus"]
    assert (found["segments"], [line["line"] for line in found["lines"]]) == (59, list(range(2, 61)))
    for name, own in found["corpus"].items():
        assert own["score"] == expected[name]["score"]
        assert own["signature"] == expected[name]["signature"].replace("|hypref:", "|without:canary|hypref:")
    pair = ["compare", "hyp.middle.txt", "hyp.alike.txt", "-m", "bleu"]
    compared = run_json(folder, *pair, "--by", "domains.tsv", "--exclude", "canary")["systems"][1]
    assert sizes(compared) == {"news": 29, "chat": 30}
    assert (
        compared["corpus"]["bleu"]["p_value"]
        == run_json(part, *pair)["systems"][1]["corpus"]["bleu"]["p_value"]
    )


ROWS = [(f"doc{at // 4}", domain) for at, domain in enumerate(DOMAINS)]
TABLES = {
    "plain.txt": "\n".join(DOMAINS),
    "header.txt": "\ufeffDomain\r\n" + "\r\n".join(DOMAINS) + "\r\n\r\n",
    "typed.txt": "\n".join(DOMAINS).replace("news", " NEWS", 1).replace("chat", "ｃｈａｔ", 2),
    "named.txt:domain": "domain\n" + "\n".join(DOMAINS),
    "en-de.docs": "".join(f"{domain} {document}\n" for document, domain in ROWS),
    "first.tsv": "".join(f"{domain}\t{document}\n" for document, domain in ROWS),
    "second.tsv:2": "".join(f"{document}\t{domain}\n" for document, domain in ROWS),
    "excel.csv:domain": "Domains of the test set\n\nDoc;Domain\n"
    + "".join(f'{d};"{domain}"\n;\n' for d, domain in ROWS),
    "first.csv": "My test set\ndomain,doc\n" + "".join(f"{domain},{document}\n" for document, domain in ROWS),
    "records.jsonl:domain": "".join(
        json.dumps({"doc": document, "domain": domain}) + "\n" for document, domain in ROWS
    ),
}


@pytest.mark.parametrize("by", TABLES)
def test_tables_are_read_as_people_save_them(folder, by):
    write_files(folder, {by.partition(":")[0]: TABLES[by]})
    found, expected = (
        run_json(folder, "score", "hyp.best.txt", "-m", "wer", "--by", each) for each in (by, "domains.tsv")
    )
    assert found["groups"] == expected["groups"]


def test_a_label_may_hold_spaces_and_commas_or_be_blank(folder):
    write_lines(
        folder, {"kinds.txt": ["social media"] * 20 + [""] * 10 + ["news, local"] * 10 + ["group B"] * 20}
    )
    report = run_json(folder, "score", "hyp.best.txt", "-m", "wer", "--by", "kinds.txt")
    assert sizes(report) == {"social media": 20, "(none)": 10, "news, local": 10, "group B": 20}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--by", "short.txt"], "short.txt has 59 rows for 60 segments"),
        (["--by", "long.txt"], "long.txt has 61 rows for 60 segments"),
        (["--by", "domains.tsv:3"], "has 1 column"),
        (["--by", "domains.tsv:genre"], 'has no column "genre"'),
        (["--by", "genre"], 'which "genre" a segment has'),
        (["--by", "speaker"], 'which "speaker" a segment has'),
        (["--by", "domains.tsv", "--exclude", "new"], 'no group "new" to leave out'),
        (["--by", "domains.tsv", *(f"--exclude={name}" for name in SIZES)], "no segment is left"),
    ],
)
def test_groups_that_cannot_be_told_are_refused(folder, flags, message):
    write_lines(folder, {"short.txt": DOMAINS[1:], "long.txt": ["news", *DOMAINS]})
    for command in (["score", "hyp.best.txt"], ["rank", "hyp.best.txt", "hyp.worst.txt"]):
        result = run(folder, *command, *flags)
        assert (result.exit_code, result.stdout) == (2, "")
        assert message in result.stderr


def test_a_key_follows_its_segment_whichever_file_has_it(folder):
    expected = run_json(folder, "score", "hyp.best.txt", "-m", "wer", "--by", "domains.tsv")["groups"]
    rows = list(enumerate(zip(OUTPUTS["best"], REFERENCE, DOMAINS, strict=True)))
    write_lines(
        folder,
        {
            "both.csv": ["hyp,ref,Domain", *(",".join(row) for _, row in rows)],
            "out.jsonl": [
                json.dumps({"id": at, "hyp": own, "meta": {"kind": kind}})
                for at, (own, _, kind) in rows[::-1]
            ],
            "gold.jsonl": [json.dumps({"id": at, "ref": own, "domain": kind}) for at, (_, own, kind) in rows],
            "by-id.tsv": [f"{at}\t{kind}" for at, (*_, kind) in sorted(rows, key=lambda row: row[1])],
        },
    )
    joined = ["out.jsonl", "-r", "gold.jsonl", "--by"]
    for arguments in (
        ["both.csv", "--by", "domain"],
        *([*joined, by] for by in ("domain", "meta.kind", "by-id.tsv", "domains.tsv")),
    ):
        assert run_json(folder, "score", "-m", "wer", *arguments)["groups"] == expected


def test_the_files_of_a_folder_have_keys_too(tmp_path):
    rows = [
        json.dumps({"text": line, "domain": domain}) for line, domain in zip(REFERENCE, DOMAINS, strict=True)
    ]
    write_lines(
        tmp_path,
        {f"{side}/{at:02}.jsonl": rows[at : at + 20] for side in ("hyp", "ref") for at in (0, 20, 40)},
    )
    assert sizes(run_json(tmp_path, "score", "hyp", "-r", "ref", "-m", "wer", "--by", "domain")) == SIZES


def test_speakers_come_from_ids_or_from_utt2spk(tmp_path):
    ids = [f"{'ann' if at < 20 else 'bob'}_{at:03}" for at in range(60)]
    for name, lines in (("ref", REFERENCE), ("hyp", OUTPUTS["middle"])):
        write_lines(tmp_path, {f"{name}.text": [f"{id} {line}" for id, line in zip(ids, lines, strict=True)]})
    write_lines(
        tmp_path,
        {"utt2spk": [f"{id} {id[:3]}" for id in reversed(ids)], "some": [f"{id} x" for id in ids[1:]]},
    )
    report = run_json(tmp_path, "score", "hyp.text", "--by", "speaker")
    assert sizes(report) == {"ann": 20, "bob": 40}
    assert run_json(tmp_path, "score", "hyp.text", "--by", "utt2spk")["groups"] == report["groups"]
    assert "has no row for “ann_000”" in run(tmp_path, "score", "hyp.text", "--by", "some").stderr


def test_wmts_own_files_name_domains_and_documents():
    checkout = data_path("wmt24-checkout/txt")
    report = run_json(
        checkout,
        "score",
        "system-outputs/en-is/Aya23.txt",
        "-m",
        "wer",
        "--by",
        "domain",
        "--exclude",
        "canary",
    )
    assert sizes(report) == {"news": 149, "social": 531, "speech": 111, "literary": 206}
    xml = ["wmttest2022.liv-en.all.xml", "--system", "NiuTrans", "-m", "wer", "--by", "origlang"]
    assert sum(sizes(run_json(data_path("formats/wmt-xml"), "score", *xml)).values()) == 420


def test_resampling_documents_allows_for_errors_that_come_together(tmp_path):
    """One system wins seven documents whole and loses five: many lines, but little evidence."""
    reference = REFERENCE * 4
    documents = [f"d{at // 20}" for at in range(240)]
    bad = spoilt(reference, 0.8)
    write_lines(
        tmp_path,
        {"ref.txt": reference, "a.txt": bad[:140] + reference[140:], "b.txt": reference[:140] + bad[140:]}
        | {
            "documents.txt": documents,
            "each.txt": [f"d{at}" for at in range(240)],
            "few.txt": ["x", "y"] * 120,
        },
    )

    def compared(*flags):
        return run_json(tmp_path, "compare", "a.txt", "b.txt", "-r", "ref.txt", "-m", "wer", *flags)[
            "systems"
        ][1]["corpus"]["wer"]

    by_line, by_document = compared(), compared("--resample-by", "documents.txt")
    assert by_line["p_value"] < 0.05 < by_document["p_value"]
    assert by_line["score"] == by_document["score"]
    assert compared("--resample-by", "each.txt") == by_line
    assert compared("--resample-by", "few.txt")["p_value"] is None
    ranked = run_json(
        tmp_path, "rank", "a.txt", "b.txt", "-r", "ref.txt", "-m", "wer", "--resample-by", "documents.txt"
    )
    assert ranked["pairs"][0]["p_value"] == by_document["p_value"]


def test_speakers_that_the_ids_do_not_name_come_from_utt2spk(tmp_path):
    files = {
        "hyp.text": "u1 we sail\nu2 they go\n",
        "ref.text": "u1 we sail\nu2 they row\n",
        "utt2spk": "u2 bo\nu1 ann\n",
    }
    write_files(tmp_path, files)
    groups = run_json(tmp_path, "score", "hyp.text", "--by", "speaker")["groups"]
    assert {name: group["corpus"]["wer"]["errors"] for name, group in groups.items()} == {"ann": 0, "bo": 1}
