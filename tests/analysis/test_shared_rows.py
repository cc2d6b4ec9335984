"""Systems that are scored together share the rows of equal outputs, and get what each gets alone."""

import pytest

from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.shared_rows import make_rows_together
from hypref_server.analysis.systems import open_systems
from tests.support.corpora import write_lines

FILES = {
    "ref.txt": ["The ferry leaves at 9.", "Tickets are sold on deck.", "Mind the rope."],
    "a.txt": ["The ferry leaves at 8.", "Tickets are sold sold on deck.", "Mind the gull."],
    "b.txt": ["The ferry leaves at 8.", "On deck tickets are sold.", "The ferry leaves at 8."],
}


def settled(folder, metrics, together):
    references = (str(folder / "ref.txt"),)
    systems = open_systems(
        [Inputs(str(folder / name), references, metrics=metrics) for name in ("a.txt", "b.txt")]
    )
    list(make_rows_together(systems) if together else ())
    for system in systems:
        system.work.finish()
    return systems


def results(system):
    return system.corpus_scores(), [
        (row.statistics, system.findings(at)) for at, row in enumerate(system.rows)
    ]


@pytest.mark.parametrize(("metrics", "shares"), [("wer,bleu,pet", True), ("wer,cider-d", False)])
def test_equal_outputs_share_a_row_unless_a_score_depends_on_the_corpus(tmp_path, metrics, shares):
    write_lines(tmp_path, FILES)
    one, other = settled(tmp_path, metrics, together=True)
    assert [own is theirs for own, theirs in zip(one.rows, other.rows, strict=True)] == [shares, False, False]
    assert [results(one), results(other)] == list(map(results, settled(tmp_path, metrics, together=False)))
    assert "number" in [finding.code for finding in other.findings(0)]
