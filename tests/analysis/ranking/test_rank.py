import csv
import gzip
import json
import subprocess
from itertools import combinations

import click
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from hypref_server.cli.main import main
from tests.support.corpora import data_path, read_lines, write_files, write_lines
from tests.support.experiment import DOMAINS, OUTPUTS, REFERENCE, sentences, spoilt
from tests.support.platforms import native
from tests.support.programs import require
from tests.support.terminal import run, run_json

ODD_NAMES = [
    "a_b&c%d#e$f",
    "{x}~y^z",
    "[big]*",
    "naïve--ß <1>",
    "模型-α",
    "back\\slash|pipe",
    "=1+1",
    "!`q\"'",
]


def names(report):
    return [system["name"] for system in report["systems"]]


def ranks(report, metric):
    return {system["name"]: system["corpus"][metric]["rank"] for system in report["systems"]}


def test_scores_and_p_values_are_sacrebleus(tmp_path, monkeypatch):
    checkout = data_path("wmt24-checkout/txt")
    systems = ["GPT-4", "Claude-3.5", "ONLINE-B"]
    texts = {name: read_lines(checkout / f"system-outputs/en-es/{name}.txt")[160:310] for name in systems}
    reference = read_lines(checkout / "references/en-es.refA.txt")[160:310]
    write_lines(tmp_path, {f"system-outputs/en-es/{name}.txt": lines for name, lines in texts.items()})
    write_lines(tmp_path, {"references/en-es.refA.txt": reference})
    monkeypatch.delenv("SACREBLEU_SEED", raising=False)

    report = run_json(tmp_path, "rank", ".", "-m", "bleu,chrf")

    found = {system["name"]: system for system in report["systems"]}
    p_values = {(frozenset((p["better"], p["worse"])), p["metric"]): p["p_value"] for p in report["pairs"]}
    assert any(0.01 < p < 0.9 for p in p_values.values()), "the floor of p alone would prove little"
    for order in (systems, systems[1:]):  # sacreBLEU tests only against its first
        peers = {"bleu": BLEU(references=[reference]), "chrf": CHRF(references=[reference])}
        _, expected = PairedTest([(name, texts[name]) for name in order], peers, None, "bs", n_samples=1000)()
        for metric, column in (("bleu", "BLEU"), ("chrf", "chrF2")):
            for name, theirs in zip(order, expected[column], strict=True):
                own = found[name]["corpus"][metric]
                assert own["score"] == pytest.approx(theirs.score)
                assert (own["interval"][1] - own["interval"][0]) / 2 == pytest.approx(theirs.ci, abs=1e-3)
                pair = frozenset(found[each]["hypothesis"] for each in (order[0], name))
                assert p_values.get((pair, metric)) == pytest.approx(theirs.p_value)


def test_a_folder_is_ranked_with_ranges_for_what_cannot_be_told_apart(folder):
    report = run_json(folder, "rank", ".")
    assert list(report["systems"][0]["corpus"]) == ["chrf", "wer", "bleu", "pet", "pef"]
    assert (names(report)[0], names(report)[-1]) == ("best", "worst")
    for metric in ("chrf", "wer"):
        assert ranks(report, metric) == {"best": [1, 1], "middle": [2, 3], "alike": [2, 3], "worst": [4, 4]}
    assert len(report["pairs"]) == 6 * 5
    assert (
        run_json(folder, "rank", *sorted(path.name for path in folder.glob("*.txt")))["pairs"]
        == report["pairs"]
    )


def test_each_pair_has_the_p_value_of_compare(folder):
    pairs = run_json(folder, "rank", ".", "-m", "wer,bleu", "--resamples", 200)["pairs"]
    found = {(pair["better"], pair["worse"], pair["metric"]): pair["p_value"] for pair in pairs}
    for baseline, system in combinations([f"hyp.{name}.txt" for name in OUTPUTS], 2):
        compared = run_json(folder, "compare", baseline, system, "-m", "wer,bleu", "--resamples", 200)
        for metric, own in compared["systems"][1]["corpus"].items():
            wins = (own["delta"] > 0) == (metric == "bleu")
            assert found[*((system, baseline) if wins else (baseline, system)), metric] == own["p_value"]


def test_many_systems_are_still_told_apart(tmp_path):
    """Holm's or Bonferroni's correction would ask for p-values that 1,000 resamples cannot give."""
    write_lines(
        tmp_path, {f"out/{n}.txt": spoilt(REFERENCE, n / 14, n) for n in range(14)} | {"gold": REFERENCE}
    )
    report = run_json(tmp_path, "rank", "out", "-r", "gold", "-m", "wer")
    assert ranks(report, "wer")["0"] == [1, 1]
    for system in report["systems"]:
        beaten_by = [p for p in report["pairs"] if p["worse"] == system["hypothesis"] and p["significant"]]
        assert system["corpus"]["wer"]["rank"][0] == 1 + len(beaten_by)
        assert all(pair["p_value"] < 0.05 for pair in beaten_by)


def test_the_table_has_the_best_in_bold_the_correction_and_the_signatures(folder, monkeypatch):
    monkeypatch.chdir(folder)
    text = CliRunner().invoke(main, ["rank", ".", "-m", "bleu,wer", "-w", "3"], color=True).stdout
    best = run_json(folder, "score", "hyp.best.txt", "-m", "bleu,wer")["corpus"]
    assert text.count("\x1b[1m") == 2
    assert click.style(f"{best['bleu']['score']:.3f}", bold=True) in text
    lines = [" ".join(line.split()) for line in click.unstyle(text).splitlines()]
    assert lines[1:3] == [
        "rank system BLEU WER",
        f"1 best {best['bleu']['score']:.3f} {best['wer']['score']:.3%}",
    ]
    assert "Benjamini-Hochberg" in lines[-3]
    assert lines[-2:] == [best["bleu"]["signature"], best["wer"]["signature"]]


@pytest.fixture
def odd(tmp_path):
    rows = [
        {"system": name, "hyp": hypothesis, "ref": reference, "domain": "a&b" if number % 2 else "[c]_"}
        for seed, name in enumerate(ODD_NAMES)
        for number, (hypothesis, reference) in enumerate(
            zip(spoilt(REFERENCE, 0.3, seed), REFERENCE, strict=True)
        )
    ]
    write_lines(tmp_path, {"all_#1.jsonl": map(json.dumps, rows)})
    return tmp_path


def test_latex_compiles_whatever_the_names(odd):
    pdflatex = require("pdflatex")
    tables = run(odd, "rank", ".", "-m", "wer,chrf++", "--by", "domain", "--format", "latex").stdout
    assert tables.count(r"\textbf") >= 6
    write_files(odd, {"paper.tex": rf"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}"})
    done = subprocess.run(
        [pdflatex, "-halt-on-error", "paper"], cwd=odd, capture_output=True, encoding="latin-1"
    )
    assert done.returncode == 0, done.stdout


def test_names_stay_text_in_markdown_and_tsv(odd):
    markdown = run(odd, "rank", ".", "-m", "wer", "--format", "markdown").stdout
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    texts = ["".join(child.content for child in token.children) for token in tokens if token.children]
    assert set(ODD_NAMES) < set(texts)
    rows = list(
        csv.DictReader(
            run(odd, "rank", ".", "-m", "wer", "--format", "tsv").stdout.splitlines(), delimiter="\t"
        )
    )
    report = run_json(odd, "rank", ".", "-m", "wer")
    assert [row["system"] for row in rows] == [name.replace("=1", "'=1") for name in names(report)]
    for row, system in zip(rows, report["systems"], strict=True):
        own = system["corpus"]["wer"]
        assert [float(row[key]) for key in ("wer", "wer_low", "wer_worst_rank")] == [
            own["score"],
            own["interval"][0],
            own["rank"][1],
        ]


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_file_of_several_systems_in_any_order_ranks_as_their_files_do(folder, with_ids):
    rows = [
        {"system": name, "hyp": lines[at], "ref": REFERENCE[at]} | ({"id": f"s{at}"} if with_ids else {})
        for name, lines in OUTPUTS.items()
        for at in (range(60) if name == "best" else reversed(range(60)))
    ]
    write_lines(folder, {"one/all.jsonl": map(json.dumps, rows)})
    expected = run_json(folder, "rank", *(f"hyp.{name}.txt" for name in OUTPUTS), "-m", "bleu")
    found = run_json(folder, "rank", "one/all.jsonl", "-m", "bleu")
    assert found["systems"][0]["hypothesis"] == native("one/all.jsonl:best")
    assert [(s["name"], s["corpus"]) for s in found["systems"]] == [
        (s["name"], s["corpus"]) for s in expected["systems"]
    ]
    assert [pair["p_value"] for pair in found["pairs"]] == [pair["p_value"] for pair in expected["pairs"]]
    piped = run(folder, "rank", "-", "-m", "bleu", "-b", stdin=(folder / "one/all.jsonl").read_text("utf-8"))
    assert [line.split()[0] for line in piped.stdout.splitlines()] == names(expected)
    chosen = ["--system", "worst", "--system", "BEST"]
    assert names(run_json(folder, "rank", "one", "-m", "bleu", *chosen)) == ["best", "worst"]
    assert (
        'holds a system named "x"' in run(folder, "rank", "one", "--system", "best", "--system", "x").stderr
    )


def test_a_table_with_a_column_for_each_system(folder):
    columns = {"reference": REFERENCE, "kind": DOMAINS, "GPT-4": OUTPUTS["worst"], "ours": OUTPUTS["best"]}
    write_lines(folder, {"wide.tsv": map("\t".join, [columns, *zip(*columns.values(), strict=True)])})
    expected = run_json(folder, "rank", "hyp.best.txt", "hyp.worst.txt", "-m", "bleu")["systems"]
    write_lines(folder, {"ref.txt": sentences(60, 9)})  # which the table must not be lent
    for flags in ([], ["--system", "GPT-4", "--system", "ours"]):
        found = run_json(folder, "rank", "wide.tsv", "-m", "bleu", *flags)
        assert names(found) == ["ours", "GPT-4"]
        assert [system["corpus"] for system in found["systems"]] == [each["corpus"] for each in expected]


def test_a_notice_names_its_system(folder):
    write_lines(folder, {"hyp.slip.txt": [*REFERENCE[1:], "tea"]})
    report = run_json(folder, "rank", "hyp.best.txt", "hyp.slip.txt", "-m", "bleu")
    assert [system["doubtful"] for system in report["systems"]] == [False, True]
    assert report["notices"][0].startswith("hyp.slip.txt: Lines ")


@pytest.mark.parametrize("broken", [b"one line\n", b"", b"\xff\xfe\xfd" * 60, b"caf\xe9\n" * 60])
def test_a_system_that_cannot_be_scored_is_named_and_the_rest_are_ranked(folder, broken):
    expected = run_json(folder, "rank", ".", "-m", "bleu")
    write_files(folder, {"hyp.a-broken.txt": broken})
    found = run_json(folder, "rank", ".", "-m", "bleu")
    assert (found["systems"], found["pairs"]) == (expected["systems"], expected["pairs"])
    assert [each["hypothesis"] for each in found["unranked"]] == ["hyp.a-broken.txt"]
    assert run(folder, "rank", ".", "-m", "bleu").exit_code == 0
    named = run(folder, "rank", "hyp.a-broken.txt", "hyp.best.txt", "hyp.worst.txt", "--format", "latex")
    assert named.exit_code == 2
    assert "not ranked: hyp.a-broken.txt" in named.stdout
    assert "hyp.a-broken.txt is not ranked" in named.stderr


def test_systems_that_lack_segments_are_ranked_only_on_request_and_then_on_those_that_all_have(tmp_path):
    def records(name, count):
        return [
            json.dumps({"id": f"s{at}", "hyp": OUTPUTS[name][at], "ref": REFERENCE[at]})
            for at in range(count)
        ]

    write_lines(tmp_path, {"a/best.jsonl": records("best", 50), "a/worst.jsonl": records("worst", 60)})
    write_lines(tmp_path, {"b/best.jsonl": records("best", 50), "b/worst.jsonl": records("worst", 50)})
    report = run_json(tmp_path, "rank", "a", "-m", "bleu")
    assert (names(report), report["unranked"][0]["hypothesis"]) == (["worst.jsonl"], native("a/best.jsonl"))
    skip = ["-m", "bleu", "--set", "missing-ids=skip"]
    found, expected = (run_json(tmp_path, "rank", folder, *skip) for folder in "ab")
    assert found["segments"] == 50
    assert [system["corpus"] for system in found["systems"]] == [
        each["corpus"] for each in expected["systems"]
    ]
    write_lines(tmp_path, {"ref.jsonl": records("best", 60)})
    compared = run_json(tmp_path, "compare", "a/worst.jsonl", "a/best.jsonl", "-r", "ref.jsonl", *skip)
    assert (
        compared["systems"][0]["corpus"]["bleu"]["score"] == expected["systems"][1]["corpus"]["bleu"]["score"]
    )


@pytest.mark.parametrize(
    ("output", "reference"),
    [
        ("system-outputs/{set}/{system}.txt", "references/{set}.refA.txt"),
        ("{set}/hyp.{system}.txt", "{set}/ref.txt"),
        ("{set}/{system}.txt", "{set}/ref.txt"),
        ("{set}.hyp.{system}.txt", "{set}.ref.txt"),
        ("outputs/{system}/{set}.txt", "refs/{set}.txt"),
        ("runs/{system}/{set}.txt", "refs/{set}.txt"),
        ("{set}.{system}.txt", "{set}.ref.txt"),
        ("{system}/{set}.txt", "{set}.ref"),
    ],
)
def test_several_test_sets_give_systems_by_sets_with_gaps(tmp_path, output, reference):
    for seed, name in enumerate(("en-de", "en-fr")):
        lines = [line.replace("a", "ao"[seed]).replace("e", "eu"[seed]) for line in sentences(30, seed)]
        shares = {"GPT-3.5": 0.4, "Claude-3.5": 0.2} | ({} if seed else {"solo": 0})
        write_lines(tmp_path, {reference.format(set=name): lines})
        write_lines(
            tmp_path,
            {output.format(set=name, system=own): spoilt(lines, share) for own, share in shares.items()},
        )
    report = run_json(tmp_path, "rank", ".", "-m", "bleu")
    assert (names(report), list(report["test_sets"])) == (
        ["Claude-3.5", "GPT-3.5", "solo"],
        ["en-de", "en-fr"],
    )
    first, _, solo = report["systems"]
    scores = [
        run_json(tmp_path, "score", own["hypothesis"], "-r", reference.format(set=name))["corpus"]["bleu"][
            "score"
        ]
        for name, own in first["test_sets"].items()
    ]
    assert first["corpus"]["bleu"]["score"] == pytest.approx(sum(scores) / 2)
    assert (solo["corpus"]["bleu"]["score"], solo["test_sets"]["en-fr"]) == (None, None)
    assert "solo 100.0 (1) – –" in " ".join(run(tmp_path, "rank", ".", "-m", "bleu").stdout.split())
    assert "solo\t100.0\t\t\t" in run(tmp_path, "rank", ".", "-m", "bleu", "--format", "tsv").stdout


def test_a_word_for_a_source_in_a_systems_name_does_not_hide_it(tmp_path):
    systems = dict(
        zip(("open-source", "gold-finetuned", "target-side", "plain"), OUTPUTS.values(), strict=True)
    )
    others = {"source_text": ["Etwas ganz anderes"] * 60, "ref_human": OUTPUTS["best"], "ref": REFERENCE}
    write_lines(tmp_path, {f"{name}.txt": lines for name, lines in (systems | others).items()})
    for flags in ([], ["-r", "ref.txt"]):
        report = run_json(tmp_path, "rank", ".", "-m", "bleu", *flags)
        assert set(names(report)) == set(systems)
        assert '"ref_human.txt", "source_text.txt". To rank such a file, name it.' in report["notices"][0]


def test_numbered_systems_get_all_the_numbered_references(tmp_path):
    write_lines(
        tmp_path, {f"{kind}.{n}.txt": spoilt(REFERENCE, 0.1, n) for kind in ("ref", "model") for n in (1, 2)}
    )
    assert run_json(tmp_path, "rank", ".", "-m", "bleu")["references"] == ["ref.1.txt", "ref.2.txt"]


def test_checkpoints_come_in_their_natural_order_as_a_curve(tmp_path):
    shares = {"step0": 1, "step2000": 0.6, "step10000": 0.1, "step20k": 0.4}
    write_lines(tmp_path, {f"run/{name}.txt": spoilt(REFERENCE, share) for name, share in shares.items()})
    write_lines(
        tmp_path, {"run/ref.txt": REFERENCE, "run/README.txt": ["Notes"], "run/loss.csv": ["1,2"] * 60}
    )
    report = run_json(tmp_path, "rank", "run", "-m", "bleu", "--curve")
    assert (names(report), report["references"]) == (list(shares), [native("run/ref.txt")])
    assert names(run_json(tmp_path, "rank", "run", "-m", "bleu"))[0] == "step10000"
    text = run(tmp_path, "rank", "run", "-m", "bleu", "--curve").stdout
    dots = [line.index("●") for line in text.splitlines() if "●" in line]
    assert dots[0] < dots[1] < dots[3] < dots[2]
    assert "step10000 has the best BLEU, and is significantly better" in text


def test_packed_files_copies_of_the_reference_and_folders_of_documents(tmp_path):
    for name in ("best", "worst"):
        write_files(tmp_path, {f"runs/{name}/hyp.txt.gz": gzip.compress("\n".join(OUTPUTS[name]).encode())})
        write_lines(tmp_path, {f"runs/{name}/ref.txt": REFERENCE})
    for name, lines in (
        ("gold", REFERENCE),
        ("talks/best", OUTPUTS["best"]),
        ("talks/worst", OUTPUTS["worst"]),
    ):
        write_lines(tmp_path, {f"{name}/{at:02}.txt": lines[at : at + 5] for at in range(0, 60, 5)})
    runs, talks = run_json(tmp_path, "rank", "runs"), run_json(tmp_path, "rank", "talks", "-r", "gold")
    assert names(runs) == names(talks) == ["best", "worst"]
    assert [system["corpus"] for system in runs["systems"]] == [each["corpus"] for each in talks["systems"]]
    by_document = run_json(
        tmp_path, "rank", "talks", "-r", "gold", "--by", "document", "--resample-by", "document"
    )
    assert [group["segments"] for group in by_document["groups"].values()] == [5] * 12


def test_one_file_of_imported_scores_ranks_no_system(folder):
    write_lines(
        folder, {f"hyp.{name}.comet": [str(n + at % 3) for at in range(60)] for n, name in enumerate(OUTPUTS)}
    )
    own = run_json(folder, "rank", ".", "-m", "comet", "--set", "imported.comet={stem}.comet")
    assert names(own) == list(reversed(OUTPUTS))
    shared = run_json(folder, "rank", ".", "-m", "comet", "--set", "imported.comet=hyp.best.comet")
    assert list(ranks(shared, "comet").values()) == [None] * 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty"], "Found no system's output in empty"),
        (["missing.txt"], "Cannot read missing.txt"),
        ([".", "-m", "blue"], "bleu"),
    ],
)
def test_nothing_to_rank_is_refused(folder, arguments, message):
    (folder / "empty").mkdir()
    result = run(folder, "rank", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_compare_gives_many_systems_a_row_each_the_best_first(folder):
    files = [f"hyp.{name}.txt" for name in ("middle", "worst", "alike", "best")]
    text = run(folder, "compare", *files, "ref.txt", "-r", "ref.txt", "-m", "bleu,wer").stdout
    rows = [line.split() for line in text.splitlines() if line.startswith(("hyp.", "ref."))]
    assert [row[0] for row in rows] == [
        "hyp.middle.txt",
        "ref.txt",
        "hyp.best.txt",
        "hyp.alike.txt",
        "hyp.worst.txt",
    ]
    assert [row[2].endswith("*") for row in rows[1:]] == [True, True, False, True]
    assert "Lines won" not in text
    assert "Lines won" in run(folder, "compare", *files, "ref.txt", "-r", "ref.txt", "--top", 1).stdout


def test_an_output_that_is_named_like_a_reference_is_not_left_out_in_silence(tmp_path):
    lines = "".join(f"{line}\n" for line in sentences(12, 1))
    write_files(tmp_path, dict.fromkeys(["ref.txt", "big.txt", "small.txt", "no-ref.txt"], lines))
    assert (
        'Not taken for a system\'s output: "no-ref.txt".' in run(tmp_path, "rank", ".", "-m", "bleu").stderr
    )
