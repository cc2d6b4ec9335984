"""What COMET decides without a model: what it asks, what it needs, and how it words the answers."""

import pytest

import hypref
from tests.support.corpora import write_files
from tests.support.made_up_answers import answered, scorer_for
from tests.support.terminal import run, run_json

FILES = {"hyp.txt": "Guten Tag\n", "src.txt": "Good day\n", "ref.txt": "Guten Morgen\n"}


def by_length(query):
    return {"score": len(query.texts[-1]) / 100, "cut": "long" in query.texts[0]}


def asked(model, references):
    scorer = scorer_for("comet", comet={"model": str(model)})
    segment = answered(scorer, " Hallo ", references, None, source="Hello\t")
    return scorer.options.without_reference() == (), [query.texts for query in scorer.queries(segment)]


@pytest.mark.parametrize(
    ("model", "needs", "reads"),
    [
        ("Unbabel/wmt22-comet-da", True, True),
        ("Unbabel/eamt22-cometinho-da", True, True),
        ("Unbabel/wmt20-comet-qe-da", False, False),
        ("Unbabel/wmt23-cometkiwi-da-xl", False, False),
        ("Unbabel/wmt22-unite-da", False, True),
        ("someone/fine-tuned", False, True),
        ("class_identifier: 'regression_metric'  # the usual\r\npool: avg", True, True),
        ("data: !!python/object:a.B {}\nclass_identifier: referenceless_regression_metric", False, False),
        ("class_identifier: unified_metric\ninput_segments:\n- mt\n- src\nlayer: mix", False, False),
        ("class_identifier: unified_metric\ninput_segments: [mt, ref]", True, True),
        ("class_identifier: unified_metric\ninput_segments:\n  - mt\n  - src\n  - ref", False, True),
    ],
)
def test_a_name_or_a_folder_tells_what_the_model_does_with_a_reference(tmp_path, model, needs, reads):
    if ":" in model:
        write_files(tmp_path, {"kiwi/hparams.yaml": model})
        model = tmp_path / "kiwi"
    assert asked(model, ["Tag"]) == (needs, [("Hallo", "Hello", *["Tag"] * reads)])
    assert asked(model, [" "]) == (needs, [("Hallo", "Hello", *[""] * needs)])


def test_several_references_give_their_mean():
    scorer = scorer_for("comet")
    why = scorer.explain(answered(scorer, "too long", ["a" * 10, "", "a" * 40], by_length, source="zu lang"))
    assert (why.scores["comet"].score, why.details["comet"].references) == (0.25, (0, 2))
    assert (
        str(why) == "COMET 0.25: the mean over the references: 0.10, 0.40 · too long: only the start was read"
    )
    (row,) = scorer.statistics([answered(scorer, "too long", ["a"], by_length, source="zu lang")])
    assert scorer.notices(row) == ["COMET reads only the start of 1 segment, too long for its model."]


@pytest.mark.parametrize(("source", "answer"), [(None, by_length), ("Hello", lambda query: {})])
def test_a_line_that_lacks_what_the_model_needs_is_left_out(source, answer):
    scorer = scorer_for("comet", comet={"model": "someone/fine-tuned"})
    (row,) = scorer.statistics([answered(scorer, "Hallo", [""], answer, source=source)])
    assert scorer.corpus_scores(row)["comet"].score is None
    assert "COMET leaves out 1 segment: it lacks the source or the reference" in scorer.notices(row)[0]


@pytest.mark.parametrize(("lacking", "cause"), [("src.txt", "source"), ("ref.txt", "no reference")])
def test_a_command_stops_before_any_download_if_a_file_is_lacking(tmp_path, lacking, cause):
    write_files(tmp_path, {name: own for name, own in FILES.items() if name != lacking})
    result = run(tmp_path, "score", "hyp.txt", "-m", "comet")
    assert (result.exit_code, cause in result.stderr) == (2, True)


@pytest.mark.parametrize("name", ["comet", "coverage"])
def test_imported_scores_go_before_the_metric_of_their_name(tmp_path, name):
    write_files(tmp_path, FILES | {"n.txt": "7\n", "hypref.toml": f"imported.{name} = 'n.txt'"})
    assert run_json(tmp_path, "score", "hyp.txt")["corpus"][name]["score"] == 7
    both = run(tmp_path, "score", "hyp.txt", "--set", f"{name}.model=someone/tiny")
    assert (both.exit_code, f"imported.{name} another name" in both.stderr) == (2, True)


@pytest.mark.parametrize("name", ["comet", "coverage"])
def test_the_library_says_how_to_give_the_source_that_is_lacking(name):
    for call, texts in [
        (hypref.score, ["Ja"]),
        (hypref.explain, "Ja"),
        (hypref.Accumulator(name).add, ["Ja"]),
    ]:
        with pytest.raises(hypref.OptionError, match=rf'{name} needs the source: add {name}=\{{"source": '):
            call(texts, texts, *[name] * (call.__name__ != "add"))
