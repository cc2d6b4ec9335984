import pytest

from tests.support.corpora import write_files, write_lines
from tests.support.terminal import run, run_json

THINGS = "anchor buoy cabin deck engine ferry gull hull island jetty keel lamp".split()  # noqa: SIM905
REFERENCES = [f"{thing} " * 3 + "is seen from the quay" for thing in THINGS]
ERRORS = [3, 0, 4, 1, 5, 2, 0, 4, 1, 3, 5, 2]
OUTPUTS = [" ".join(text.split()[: 8 - errors]) for text, errors in zip(REFERENCES, ERRORS, strict=True)]
FILES = ["scores.tsv", "hyp.txt", "-r", "ref.txt"]


def write(folder, indexes, first, column="seg_id", quoted=False):
    rows = [f"{column}\tscore" + "\thyp" * quoted]
    rows += [f"{n + first}\t{-ERRORS[n]}" + f"\t{OUTPUTS[n]}" * quoted for n in indexes]
    texts = {"scores.tsv": rows, "hyp.txt": OUTPUTS, "ref.txt": REFERENCES}
    write_lines(folder, texts)


def tau(folder, *arguments):
    return run_json(folder, "correlate", *arguments, "-m", "wer")["metrics"]["wer"]["pooled_tau"]["value"]


@pytest.mark.parametrize(("indexes", "first"), [(range(9), 0), (range(3, 12), 1)])
def test_the_first_or_the_last_number_tells_where_the_count_starts(tmp_path, indexes, first):
    write(tmp_path, indexes, first)
    assert tau(tmp_path, *FILES) == pytest.approx(1)


@pytest.mark.parametrize(("indexes", "first"), [(range(1, 12), 0), (range(11), 1)])
def test_without_them_the_quoted_texts_tell_or_else_the_user_is_asked(tmp_path, indexes, first):
    write(tmp_path, indexes, first)
    refused = run(tmp_path, "correlate", *FILES)
    assert refused.exit_code == 2
    assert "counts from 0 or from 1" in refused.stderr
    assert tau(tmp_path, *FILES, "--first-id", first) == pytest.approx(1)
    write(tmp_path, indexes, first, quoted=True)
    assert tau(tmp_path, *FILES) == tau(tmp_path, "scores.tsv", "-r", "ref.txt") == pytest.approx(1)


def test_a_column_of_line_numbers_counts_from_one(tmp_path):
    write(tmp_path, range(2, 9), 1, "line")
    assert tau(tmp_path, *FILES) == pytest.approx(1)


def test_rows_that_are_left_out_still_tell(tmp_path):
    write(tmp_path, range(12), 0)
    header, *rows = (tmp_path / "scores.tsv").read_text("utf-8").splitlines()
    rows = [f"{row}\t{'news' if number else 'talk'}\n" for number, row in enumerate(rows)]
    write_files(tmp_path, {"scores.tsv": "".join([f"{header}\tdomain\n", *rows])})
    assert tau(tmp_path, *FILES, "--only", "domain=news") == pytest.approx(1)


def test_marots_metadata_and_attention_checks_cost_nothing_and_a_constant_id_joins_nothing(tmp_path):
    rows = ["system\tdoc\tdocSegId\tglobalSegId\trater\tsource\ttarget\tcategory\tseverity\tpenalty"]
    for number, (first, second) in enumerate(
        [("\t", "Style\tMinor"), ("Found\tHOTW-test", "No-error\tNo-error")]
    ):
        start = f"A\td\t{number}\t0"
        rows.append(f"{start}\t{'kim' * number}\tJa.\tYes {number}.\t{first}\t{1 - number}")
        rows.append(f"{start}\tkim\tJa.\tYes {number}.\t{second}\t{1 - number}")
    rows.append("A\td\t3\t0\tkim\tJa.\tNo.\tStyle\tGrave\t7")
    rows.append("A\td\t2\t0\t\tJa.\tYes.\t\t\t9")
    write_files(tmp_path, {"mqm.tsv": "\n".join(rows)})
    result = run_json(tmp_path, "correlate", "mqm.tsv", "-m", "penalty", "--lower-column", "penalty")
    assert (result["segments"], result["metrics"]["penalty"]["pooled_tau"]["value"]) == (2, 1)
    assert 'Skipped 1 output with a severity that has no weight: "Grave".' in result["notices"]


def test_the_gold_text_under_a_vague_key_is_not_taken_for_the_judged_output(tmp_path):
    rows = [
        f"{text}\t{own}\t{-errors}" for text, own, errors in zip(REFERENCES, OUTPUTS, ERRORS, strict=True)
    ]
    write(tmp_path, (), 1)
    write_files(
        tmp_path,
        {
            "judged.tsv": "seg_id\ttarget\tkestrel\tscore\n"
            + "".join(f"{n}\t{row}\n" for n, row in enumerate(rows))
        },
    )
    refused = run(tmp_path, "correlate", "judged.tsv", "-r", "ref.txt")
    assert (refused.exit_code, "kestrel" in refused.stderr) == (2, True)
