"""What users of sacreBLEU, jiwer and rouge-score expect to work."""

import re

import jiwer
import pytest

import hypref
from hypref.text.sentences import sentence_starts
from tests.support.corpora import data_path, read_lines, write_files
from tests.support.metric_names import TEXT_METRICS
from tests.support.terminal import run, run_json

ROUGE = ["rouge1", "rouge2", "rougeL", "rougeLsum"]


def test_metric_names_are_taken_in_any_case():
    scores = hypref.score(
        ["a b"], ["a c"], "BLEU,chrF++,ROUGE-L,rougelsum,WER_norm,bleu", Bleu={"max_order": 2}
    )
    assert list(scores.corpus) == ["bleu", "chrf++", "rougeL", "rougeLsum", "wer-norm"]
    assert "order:2" in scores.corpus["bleu"].signature


def test_settings_and_flags_in_different_cases_are_merged(tmp_path):
    settings = "metrics = ['BLEU']\n[BLEU]\nmax-order = 2\nsmooth = 'none'\n[thresholds]\nWER.warning = 0.1\n"
    write_files(tmp_path, {"hyp.txt": "a b\n", "ref.txt": "a c\n", "hypref.toml": settings})
    corpus = run_json(tmp_path, "score", "hyp.txt", "--set", "bleu.smooth=exp")["corpus"]
    assert (list(corpus), "smooth:exp|order:2" in corpus["bleu"]["signature"]) == (["bleu", "wer"], True)
    flags = "check", "hyp.txt", "--fail-on", "warning", "--set"
    assert run(tmp_path, *flags, "thresholds.Wer.error=0.9").exit_code == 1
    assert run(tmp_path, *flags, "thresholds.wer.warning=0.9").exit_code == 0


@pytest.mark.parametrize("name", ["BLEU", "exact-match"])
def test_imported_scores_keep_a_name_that_is_now_a_metrics(tmp_path, name):
    files = {"hyp.txt": "a\n", "ref.txt": "a\n", "n.txt": "7\n", "hypref.toml": f"imported.{name} = 'n.txt'"}
    write_files(tmp_path, files)
    assert run_json(tmp_path, "score", "hyp.txt", "-m", name)["corpus"][name]["score"] == 7


def test_one_table_sets_all_of_rouge_and_a_metrics_own_goes_first():
    texts = ["ferries leaving"], ["ferry leaves"]
    corpus = hypref.score(
        *texts, ROUGE, rouge={"stem": True, "split_sentences": True}, rouge2={"stem": False}
    ).corpus
    assert [score.score for score in corpus.values()] == [1, 0, 1, 1]
    assert ["split:" in score.signature for score in corpus.values()] == [False, False, False, True]


@pytest.mark.parametrize(
    "marked",
    [
        'Dr. Holm left the U.S. on Monday. |He said: "Go!" |Why? |It cost 3.5 euros, i.e. nothing.',
        "J. R. Holm paused... and went on. |(It rained.) |2019 was dry.",
        "prices rose . |mr. holm said `` no . '' |shares fell",
        "渡轮出发了。|他说：「好！」|走吧",
        "नाव चली। |वह आया।",
    ],
)
def test_where_sentences_start(marked):
    parts = marked.split("|")
    assert list(sentence_starts("".join(parts))) == [len("".join(parts[:n])) for n in range(1, len(parts))]


def test_split_sentences_come_near_the_marked_ones():
    marked = [read_lines(data_path(f"summarisation/realsumm-abs/{name}.txt")) for name in ("hyp.bart", "ref")]
    running = [[re.sub("</?t>", "", line) for line in lines] for lines in marked]
    wanted, unsplit, split = (
        hypref.score(*texts, "rougeLsum", rouge={"split-sentences": on}).corpus["rougeLsum"].score
        for texts, on in ((marked, False), (running, False), (running, True))
    )
    # Some of the references' sentences end without punctuation, where no rule could find a break.
    assert abs(split - wanted) < (wanted - unsplit) / 5


def test_exact_match():
    hypotheses, references = ["Paris ", "a  b", "paris", "", "b"], ["Paris", "a b", "Paris.", "x", ["a", "b"]]
    assert hypref.score(hypotheses, references, "exact-match").corpus["exact-match"].score == 0.6
    forgiving = hypref.score(hypotheses, references, "exact_match", lowercase=True, normalize="punctuation")
    assert [line.scores["exact-match"].score for line in forgiving.lines] == [1, 1, 1, 0, 1]


def spelled_out(text):
    return text.replace("&", "and")


@pytest.mark.parametrize("name", [name for name in TEXT_METRICS if name not in ("lrscore", "wer-raw")])
def test_a_function_normalises_as_if_the_texts_had_been_changed(name):
    hypotheses = [f"salt & pepper {number} to go" for number in range(20)]
    references = [f"salt and pepper {number} & so on" for number in range(20)]
    score = hypref.score(hypotheses, references, name, normalize=["nfc", spelled_out]).corpus[name]
    changed = hypref.score(map(spelled_out, hypotheses), map(spelled_out, references), name).corpus[name]
    assert (score.score, "python[spelled_out]" in score.signature) == (changed.score, True)


def test_jiwers_transforms_are_functions_and_tokens_keep_their_places():
    transform = jiwer.Compose([jiwer.ExpandCommonEnglishContractions(), jiwer.RemovePunctuation()])
    why = hypref.explain("Well, we can't go!", "Well we can not stay", "wer", normalize=transform)
    last = why.details["wer"].hypothesis_tokens[-1]
    assert (why.scores["wer"].score, last) == (0.2, ("go", 15, 17))
    with pytest.raises(hypref.OptionError, match="not a string"):
        hypref.score(["a"], ["a"], normalize=str.split)


@pytest.mark.parametrize("name", [name for name in TEXT_METRICS if name != "lrscore"])
@pytest.mark.parametrize("texts", [[], ["the ferry leaves", "at noon"]])
def test_a_score_prints_as_one_line(name, texts):
    scores = hypref.score(texts, texts, name)
    score = scores.corpus[name]
    assert re.fullmatch(rf"{re.escape(str(scores))}( \(.*\))? \[{re.escape(score.signature)}\]", str(score))
    assert ("undefined" in str(score)) == (score.score is None)
