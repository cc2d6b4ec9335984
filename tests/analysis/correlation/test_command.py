"""One set of judgements, written in every form, must give one answer."""

import csv
import io
import json
import random
import statistics

import pytest

import hypref
from tests.support.corpora import data_path, write_files
from tests.support.terminal import run, run_json

SYSTEMS = ("big", "big-2", "small", "tiny")
WORDS = [
    "the",
    "boat",
    "left",
    "a",
    "harbour",
    "before",
    "dawn",
    "and",
    "nobody",
    "saw",
    "it",
    "go",
    '"far",',
]
SEGMENTS = 14
QUICK = ("--resamples", 40)


def make_rows():
    rng, rows = random.Random(3), []
    for segment in range(1, SEGMENTS + 1):
        reference = rng.sample(WORDS, 9)
        for flaws, system in enumerate(SYSTEMS, start=1):
            words = [word if rng.random() > flaws / 8 else "um" for word in reference]
            texts = {"src": f"Satz {segment}", "ref": " ".join(reference), "hyp": " ".join(words)}
            score = rng.choice([0.0, 0.5, 1.5]) - words.count("um")
            rows.append({"system": system, "seg_id": segment, **texts, "human_score": score})
    return rows


ROWS = make_rows()


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(rows, delimiter="\t", **names):
    """`names` picks columns and renames them."""
    names = names or {key: key for key in rows[0]}
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([names.values(), *(map(row.get, names) for row in rows)])
    return text.getvalue()


def column(key, system="big"):
    return "".join(f"{row[key]}\n" for row in ROWS if row["system"] == system)


FILES = [f"hyp.{system}.txt" for system in SYSTEMS]


@pytest.fixture
def folder(tmp_path):
    texts = {file: column("hyp", system) for file, system in zip(FILES, SYSTEMS, strict=True)}
    write_files(tmp_path, texts | {"ref.txt": column("ref"), "all.jsonl": jsonl(ROWS)})
    return tmp_path


def correlate(folder, content, *arguments, metrics="wer,chrf,cider-d,learned"):
    write_files(folder, {"judged": content})
    return run_json(folder, "correlate", "judged", *arguments, "-m", metrics, *QUICK)


def values(result):
    return {
        (name, measure): figure["value"]
        for name, own in result["metrics"].items()
        for measure in ("segment_tau", "wmt_tau", "pooled_tau", "system_pearson")
        if (figure := own[measure])
    }


def assert_same(result, expected):
    assert values(expected)
    assert values(result) == pytest.approx(values(expected))


BY_SYSTEM = sorted(ROWS, key=lambda row: row["system"])
SCORES = {"system": "system", "seg_id": "seg_id", "human_score": "score"}
FORMS = {
    "array": (json.dumps(ROWS, indent=2),),
    "tsv": (table(ROWS),),
    "csv with a title": ("Human scores\n\n" + table(ROWS, ","),),
    "decimal commas": (
        table([r | {"human_score": str(r["human_score"]).replace(".", ",")} for r in ROWS], ";"),
    ),
    "names of two words": (
        table(ROWS, system="System name", seg_id="Seg id", human_score="Human score"),
        *FILES,
    ),
    "no ids": (table(ROWS, system="Model", src="Source", hyp="MT", ref="Reference", human_score="Rating"),),
    "ids of rows": (
        jsonl({k: v for k, v in r.items() if k != "seg_id"} | {"id": n} for n, r in enumerate(ROWS)),
    ),
    "two judges": (
        jsonl(r | {"human_score": r["human_score"] + d * r["seg_id"]} for d in (1, -1) for r in ROWS),
    ),
    "penalties": (
        jsonl(r | {"cost": -r["human_score"]} for r in ROWS),
        "--human",
        "cost",
        "--lower-is-better",
    ),
    "one pair of two": (jsonl(r | {"lp": lp} for lp in ("a-b", "a-c") for r in ROWS), "--only", "lp=a-c"),
    "references apart": (table(ROWS, **SCORES, hyp="hyp"), "-r", "ref.txt"),
    "scores apart": (table(ROWS[::-1], **SCORES), *FILES[::-1]),
    "counted from 0": (table([r | {"seg_id": r["seg_id"] - 1} for r in ROWS], **SCORES), *FILES),
    "spaces": (table(ROWS, " ", system="system", human_score="mqm_avg_score", seg_id="seg_id"), *FILES),
    "blocks without a header": ("".join(f"{r['system']}\t{r['human_score']}\n" for r in BY_SYSTEM), *FILES),
    "a column for each file": (
        "".join(
            "\t".join(str(r["human_score"]) for r in ROWS if r["seg_id"] == n + 1) + "\n"
            for n in range(SEGMENTS)
        ),
        *FILES,
    ),
    "systems in one file": (table(ROWS, **SCORES), "all.jsonl"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_figures(folder, form):
    assert_same(correlate(folder, *FORMS[form]), correlate(folder, jsonl(ROWS)))


def test_systems_are_scored_as_corpora_and_error_rates_turned_round(folder):
    result = correlate(folder, jsonl(ROWS), metrics="bleu,wer,pet,cider-d")
    own = [[row for row in ROWS if row["system"] == system] for system in SYSTEMS]
    human = [statistics.mean(row["human_score"] for row in rows) for rows in own]
    corpora = [
        hypref.score([r["hyp"] for r in rows], [r["ref"] for r in rows], "bleu,wer,pet,cider-d").corpus
        for rows in own
    ]
    for name, field, sign in (
        ("bleu", "score", 1),
        ("wer", "score", -1),
        ("pet", "combined", 1),
        ("cider-d", "score", 1),
    ):
        expected = statistics.correlation(human, [sign * getattr(c[name], field) for c in corpora])
        assert values(result)[name, "system_pearson"] == pytest.approx(expected)
    assert result["metrics"]["pet"]["label"] == "PET combined"
    assert result["best"] == "wer"  # the judges counted wrong words


@pytest.mark.parametrize("write", [jsonl, table])
def test_rankings_give_the_taus_of_the_scores_that_they_come_from(folder, write):
    groups = [[row for row in ROWS if row["seg_id"] == n + 1] for n in range(SEGMENTS)]
    rankings = [
        {"seg_id": rows[0]["seg_id"], "ref": rows[0]["ref"], "systems": list(SYSTEMS)}
        | {"hyps": [row["hyp"] for row in rows]}
        | {
            "pairs": [
                [i, j, 2]
                for i in range(4)
                for j in range(4)
                if rows[i]["human_score"] > rows[j]["human_score"]
            ]
        }
        for rows in groups
    ]
    ranked, scored = correlate(folder, write(rankings)), correlate(folder, jsonl(ROWS))
    assert (ranked["ranked_by"], ranked["pairs"]) == ("wmt_tau", 2 * scored["pairs"])
    for name in ranked["metrics"]:
        assert values(ranked)[name, "wmt_tau"] == pytest.approx(values(scored)[name, "wmt_tau"])


def test_one_system_has_only_a_pooled_tau_and_missing_scores_keep_their_places(folder):
    scores = column("human_score").split()
    scores[1], scores[4], scores[5] = "", "None", "NaN"
    result = correlate(folder, "\n".join(scores) + "\n\n", FILES[0], metrics="wer,chrf")
    kept = [row for row in ROWS if row["system"] == "big" and row["seg_id"] not in (2, 5, 6)]
    assert_same(result, correlate(folder, jsonl(kept), metrics="wer,chrf"))
    assert set(values(result)) == {("wer", "pooled_tau"), ("chrf", "pooled_tau")}
    assert any("skipped 3 rows without a score, the first on line 2" in n for n in result["notices"])
    assert "length bias" in run(folder, "correlate", "judged", *QUICK).stdout


def test_columns_of_the_table_are_metrics_even_without_texts(folder):
    rows = [row | {"comet": row["human_score"] / 7, "loss": -row["human_score"]} for row in ROWS]
    result = correlate(folder, jsonl(rows), metrics="chrf,comet,loss")
    assert (result["best"], values(result)["loss", "wmt_tau"]) == ("comet", -1)
    assert any("add --lower-column loss" in notice for notice in result["notices"])
    result = correlate(folder, table(rows, **SCORES, loss="Loss"), "--lower-column", "loss", metrics="loss")
    assert list(values(result).values()) == pytest.approx([1, 1, 1])


def test_imported_scores_are_metrics(folder):
    write_files(folder, {f"hyp.{system}.txt.comet": column("human_score", system) for system in SYSTEMS})
    write_files(
        folder, {"judged": table(ROWS, **SCORES), "hypref.toml": 'imported.comet.file = "{file}.comet"'}
    )
    result = run_json(folder, "correlate", "judged", *FILES, *QUICK)
    assert set(result["metrics"]) == {"wer", "bleu", "pet", "pef", "chrf", "learned", "comet"}
    assert values(result)["comet", "segment_tau"] == pytest.approx(1)
    assert "comet is left out" in run(folder, "correlate", "all.jsonl", *QUICK).stderr


def test_peers_can_be_withheld(folder):
    alone, together = correlate(folder, jsonl(ROWS), "--peers", "none"), correlate(folder, jsonl(ROWS))
    assert (alone["peers"], together["peers"]) == (0, 3)
    for result, with_peers in ((alone, False), (together, True)):
        human, learned = [], []
        for system in SYSTEMS:
            own = [row for row in ROWS if row["system"] == system]
            peers = [[r["hyp"] for r in ROWS if r["seg_id"] == row["seg_id"] and r is not row] for row in own]
            texts = [row["hyp"] for row in own], [row["ref"] for row in own]
            learned.append(
                hypref.score(*texts, "learned", peers=peers if with_peers else None).corpus["learned"].score
            )
            human.append(statistics.mean(row["human_score"] for row in own))
        assert values(result)["learned", "system_pearson"] == pytest.approx(
            statistics.correlation(human, learned)
        )
    assert "learned had no peers" in run(folder, "correlate", "judged", "--peers", "none", *QUICK).stdout


def test_settings_apply_and_the_references_choose_the_tokens(folder):
    write_files(folder, {"hypref.toml": 'metrics = ["bleu"]\n[bleu]\nsmooth = "floor"\n'})
    write_files(folder, {"zh.jsonl": jsonl(row | {"ref": "船在天亮前离开了港口"} for row in ROWS)})
    result = run_json(folder, "correlate", "zh.jsonl", "--lowercase", *QUICK)
    assert list(result["metrics"]) == ["bleu"]
    assert "case:lc|tok:zh|norm:none|smooth:floor" in result["metrics"]["bleu"]["signature"]


def test_the_text_ranks_the_metrics_and_names_the_tie_rule(folder):
    text = run(folder, "correlate", "-", "-m", "rouge2,wer,rouge1", stdin=jsonl(ROWS)).stdout
    assert [line.split()[0] for line in text.splitlines()[3:6]] == ["WER", "ROUGE-1", "ROUGE-2"]
    assert "Trust WER: its segment tau is the highest. ROUGE-1" in text
    assert "ties count in the denominator only" in " ".join(text.split())


def test_penalties_without_the_flag_get_a_hint(folder):
    result = correlate(folder, jsonl(row | {"human_score": -row["human_score"]} for row in ROWS))
    assert result["best"] is None
    assert any("--lower-is-better" in notice for notice in result["notices"])


def changed(**cells):
    return [*ROWS[:2], ROWS[2] | cells, *ROWS[3:]]


def test_what_goes_unused_or_is_doubtful_gets_a_notice(folder):
    rows = [ROWS[0] | {"system": "Big"}, *changed(ref=None)[1:]]
    assert {
        "judged: the reference is blank for 1 output.",
        "-s is unused: it goes with hypothesis files.",
        '"Big", "big" count as different systems.',
    } <= set(correlate(folder, jsonl(rows), "-s", "ref.txt", metrics="chrf")["notices"])


RANKED = {"ref": "a", "systems": ["x", "y"], "hyps": ["a", "b"], "pairs": [[0, 1, 1]]}
FAULTS = [
    ("", (), "judged is empty"),
    (jsonl(ROWS[:2]) + '{"hyp": \n', (), "judged, line 3: this is not valid JSON"),
    (table(changed(human_score="good")), (), "judged, line 4: the human_score “good” is not a number"),
    (table(changed(human_score="1,234")), (), "line 4: the human_score “1,234” could have a decimal comma"),
    (jsonl(changed(human_score=float("inf"))), (), "line 3: the human_score “inf” is not a number"),
    (jsonl(changed(hyp=["a"])), (), "line 3: its hyp is not a text"),
    (jsonl(changed(seg_id=None)), (), "line 3: it has no seg_id"),
    (
        jsonl(changed(system="big", hyp="other")),
        (),
        "line 3: big has another text for the same segment on line 1",
    ),
    (jsonl(row | {"human_score": None} for row in ROWS), (), "has no score in any row"),
    (jsonl(row | {"lp": row["system"]} for row in ROWS), (), "as in --only lp=big"),
    (table(ROWS, hyp="hyp", ref="ref", human_score="quality"), (), "no column of human scores"),
    (table(ROWS, hyp="hyp", human_score="score"), (), "no column of references"),
    (jsonl(row | {"ref": " "} for row in ROWS), (), "has only blank references"),
    (table(ROWS, **SCORES), (), "no column of outputs"),
    (
        jsonl(row | {"ref": "A", "wanted": row["hyp"]} for row in ROWS),
        (),
        "Which column holds the reference?",
    ),
    (table(ROWS) + "a\t" * 9 + "\n", (), "line 58: 10 cells, but the header has 6"),
    (jsonl([RANKED, RANKED | {"pairs": [[0, 2, 1]]}]), (), "line 2: the pair [0, 2, 1] is not"),
    (jsonl([RANKED | {"systems": ["x"]}]), (), "line 1: its systems is not a list of 2 names"),
    (jsonl([RANKED | {"pairs": []}]), (), "holds no judgement"),
    ("1\n2\n", FILES[:1], "has 2 scores for hyp.big.txt, which has 14 segments"),
    (column("human_score"), FILES, "needs a system column"),
    (table(changed(seg_id=15), **SCORES), FILES, "line 4: the seg_id is 15, but hyp.small.txt has 14"),
    (table(changed(hyp="other")), FILES, "line 4: its hyp is not the text on line 1 of hyp.small.txt"),
    (table(ROWS[:2], **SCORES), FILES, "The name of hyp.small.txt does not say which system"),
    (column("hyp"), (), "If this is a draft, it has no annotations"),
    (jsonl(ROWS), ("-m", "bleurt"), "unknown metric 'bleurt'"),
]


@pytest.mark.parametrize(("content", "arguments", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_bad_input_gets_one_message(folder, content, arguments, message):
    write_files(folder, {"judged": content})
    result = run(folder, "correlate", "judged", *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def errors(rows):
    """As WMT's table: a minor error for each wrong word, and a second rater who sees none."""
    listed = []
    for row in rows:
        shared = {"system": row["system"], "seg_id": row["seg_id"], "source": row["src"]}
        marked = {
            "target": row["hyp"].replace("um", "<v>um</v>", 1),
            "category": "Style",
            "severity": "Minor",
        }
        listed += [shared | {"rater": "one"} | marked] * row["hyp"].split().count("um")
        listed.append(
            shared | {"rater": "two", "target": row["hyp"], "category": "No-error", "severity": "No-error"}
        )
    return table(listed)


PENALISED = [row | {"human_score": -row["hyp"].split().count("um") / 2} for row in ROWS]


def test_wmts_table_of_errors_takes_its_references_from_a_file_or_from_its_rows(folder):
    expected = correlate(folder, jsonl(PENALISED))
    assert_same(correlate(folder, errors(ROWS), "-r", "ref.txt"), expected)
    references = [row | {"system": "refA", "hyp": row["ref"]} for row in ROWS if row["system"] == "big"]
    assert_same(correlate(folder, errors([*ROWS, *references])), expected)


def annotate(folder, rows):
    write_files(folder, {"errors.tsv": errors(rows)})
    for system in {row["system"] for row in rows}:
        result = run(folder, "annotations", "import", f"hyp.{system}.txt", "errors.tsv", "--system", system)
        assert result.exit_code == 0, result.stderr


def test_only_reviewed_lines_count_and_with_the_text_that_was_judged(folder):
    annotate(folder, ROWS[:-8])
    metrics = ("-m", "wer,chrf", *QUICK)
    expected = correlate(folder, jsonl(PENALISED[:-8]), metrics="wer,chrf")
    assert_same(run_json(folder, "correlate", *FILES, *metrics), expected)

    faulty = next(row for row in ROWS if row["system"] == "small" and row["hyp"].split().count("um") == 2)
    write_files(folder, {FILES[2]: column("hyp", "small").replace(faulty["hyp"], faulty["ref"])})
    annotate(folder, [faulty | {"hyp": faulty["ref"]}])  # the correction is approved
    result = run_json(folder, "correlate", *(f"{file}.annotations.jsonl" for file in FILES), *FILES, *metrics)
    assert_same(result, expected)
    assert "hyp.small.txt: scored 1 corrected line with the text that was annotated." in result["notices"]
    write_files(folder, {f"{file}.comet": "1\n" * SEGMENTS for file in FILES})  # made after the correction
    result = run_json(
        folder, "correlate", *FILES, "--set", "imported.comet={file}.comet", "-m", "comet", *QUICK
    )
    assert result["metrics"]["comet"]["undefined_lines"] == 1

    annotate(folder, [faulty | {"hyp": faulty["ref"] + " um"}])
    result = run_json(folder, "correlate", *FILES, *metrics)
    assert result["outputs"] == expected["outputs"] - 1
    assert any("skipped 1 line with errors marked both before and after" in n for n in result["notices"])


# Measured independently of this code, to three places.
BASELINES = {
    "mqm-ted21.en-de": (0.064, 0.075, 0.074),
    "mqm-ted21.zh-en": (0.068, 0.074, 0.067),
    "esa-wmt24.en-zh": (0.085, 0.097, 0.082),
    "rank-wmt13.de-en": (0.223, 0.264, 0.216),
}


@pytest.mark.parametrize("name", BASELINES)
def test_the_baselines_on_wmts_judgements(tmp_path, name):
    result = run_json(tmp_path, "correlate", data_path(f"human/{name}.jsonl"), "-m", "bleu,chrf,wer", *QUICK)
    found = [values(result)[metric, result["ranked_by"]] for metric in ("bleu", "chrf", "wer")]
    assert found == pytest.approx(BASELINES[name], abs=0.0006)


def test_captions_are_joined_to_their_scores_by_image():
    folder = data_path("captions/coco-thumb")
    results = sorted(path.name for path in folder.glob("results.*.json"))
    result = run_json(folder, "correlate", "human-scores.tsv", *results, "-m", "cider-d,precision", *QUICK)
    assert (result["systems"], result["outputs"]) == (["Up-Down", "VinVL-base"], 500)
    assert result["metrics"]["cider-d"]["segment_tau"]["interval"][0] > 0.2
