import pytest

import hypref
from tests.support.corpora import data_path, write_files
from tests.support.terminal import run, run_json

HYPOTHESES = ["we met Oda in Bergen, Oda", "the key is wet"]
REFERENCES = ["we met Odda in Bergen,", "the quay is very wet"]
PAIR = {
    name: "".join(f"spk1-utt0{number} {text}\n" for number, text in enumerate(texts, 1))
    for name, texts in (("hyp.text", HYPOTHESES), ("ref.text", REFERENCES))
}


def counts(corpus):
    return [(corpus[name]["errors"], corpus[name]["reference_length"]) for name in ("b-wer", "u-wer")]


@pytest.mark.parametrize(
    "words",
    [
        "odda\nbergen\nquay\n",
        "Odda, Bergen, quay",
        '[\n  "Odda",\n  "Bergen",\n  "quay"\n]\n',
        "spk1-utt02\tquay\nspk1-utt01\tOdda Bergen wet\n",
        "id,words\nspk1-utt01,Odda Bergen\nspk1-utt02,quay\n",
        'spk1-utt01\twe met Odda\t["odda", "bergen"]\t["we"]\nspk1-utt02\tthe quay\t["quay"]\t[]\n',
        '{"spk1-utt01": ["Odda", "Bergen"], "spk1-utt02": ["quay"]}',
        "Odda Bergen wet\nquay\n",
    ],
)
def test_a_list_as_it_may_be_written(tmp_path, words):
    write_files(tmp_path, PAIR | {"words.txt": words})
    assert counts(run_json(tmp_path, "score", "hyp.text", "--words", "words.txt")["corpus"]) == [
        (2, 3),
        (2, 7),
    ]


def test_an_insertion_counts_by_its_own_word_and_settings_may_name_the_list(tmp_path):
    write_files(tmp_path, PAIR | {"names.txt": "Oda\n", "hypref.toml": "b-wer.words = 'names.txt'"})
    assert counts(run_json(tmp_path, "score", "hyp.text")["corpus"]) == [(1, 0), (3, 10)]


def test_the_signature_names_the_list_and_changes_with_its_words(tmp_path):
    def signatures(words):
        write_files(tmp_path, PAIR | {"names.txt": words})
        corpus = run_json(tmp_path, "score", "hyp.text", "--words", "names.txt")["corpus"]
        return corpus["b-wer"]["signature"], corpus["u-wer"]["signature"]

    def in_python(words):
        return hypref.score(HYPOTHESES, REFERENCES, "b-wer", b_wer={"words": words}).corpus["b-wer"].signature

    assert all("|words:names.txt[" in each for each in signatures("Odda\nquay\n"))
    assert signatures("Odda\nquay\n") == signatures("Odda \r\nquay") != signatures("Odda\n")
    assert in_python(["Odda", "quay"]) == in_python(["quay", "Odda"]) != in_python(["Odda"])


def test_a_list_that_is_missing_or_for_other_ids_is_named(tmp_path):
    write_files(tmp_path, PAIR | {"words.txt": "".join(f"spk9-utt0{n}\tquay\n" for n in range(5))})
    assert "--words" in run(tmp_path, "score", "hyp.text", "-m", "b-wer").stderr
    assert "which the reference lacks" in run(tmp_path, "score", "hyp.text", "--words", "words.txt").stderr


def test_python_gives_one_list_or_one_for_each_segment():
    for words in (["Odda", "Bergen", "quay"], [["Odda", "Bergen", "wet"], ["quay"]]):
        corpus = hypref.score(HYPOTHESES, REFERENCES, "b-wer,u-wer", b_wer={"words": words}).corpus
        assert (corpus["b-wer"].score, corpus["u-wer"].score) == (2 / 3, 2 / 7)


def test_a_chinese_word_counts_only_where_its_characters_stand_together():
    score = hypref.score(["去背景和南京"], ["去北京和南京"], "b-wer", b_wer={"words": ["北京"]}).corpus[
        "b-wer"
    ]
    assert (score.errors, score.reference_length) == (2, 2)


@pytest.mark.parametrize(
    ("system", "published"), [("rnnt-baseline", [14.08, 2.37]), ("rnnt-biased-nnlm", [7.92, 1.59])]
)
def test_librispeech_gives_the_published_rates(system, published):
    flags = "-r", "ref.text", "--words", "rare-words.tsv", "-m", "wer"
    corpus = run_json(data_path("asr/librispeech-test-clean"), "score", f"hyp.{system}.text", *flags)[
        "corpus"
    ]
    assert [round(100 * corpus[name]["score"], 2) for name in ("b-wer", "u-wer")] == published
