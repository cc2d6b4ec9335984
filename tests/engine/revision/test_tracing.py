"""Which earlier segment each one is taken for."""

import random

import pytest

from hypref_server.engine.revision.earlier import Version
from hypref_server.engine.revision.tracing import trace
from hypref_server.steps import finish

FERRY = "The ferry leaves the harbour at noon."
DOGS = "Dogs must be kept on a lead."
TICKETS = "Buy your tickets at the pier or online."
STORM = "In a storm all crossings are cancelled."
CAFE = "Our café serves soup until eight."


def origins(before, now):
    return finish(trace(*(each if isinstance(each, Version) else Version(each) for each in (before, now))))


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ([FERRY, DOGS], [CAFE, FERRY, DOGS], [None, 0, 1]),
        ([FERRY, DOGS, STORM], [FERRY, STORM], [0, 2]),
        ([FERRY, DOGS, STORM], [STORM, FERRY, DOGS], [2, 0, 1]),
        ([FERRY, DOGS, STORM], [FERRY, CAFE, DOGS.replace("lead", "leash"), STORM], [0, None, 1, 2]),
        ([FERRY, DOGS, STORM], [FERRY, CAFE, STORM], [0, 1, 2]),  # rewritten in its place
        ([DOGS, FERRY, STORM, CAFE], [FERRY, STORM, CAFE, DOGS.replace("lead", "leash")], [1, 2, 3, 0]),
        ([FERRY, "Yes", DOGS, "Yes.", CAFE], [FERRY, "Yes.", DOGS, "Yes.", CAFE], [0, 1, 2, 3, 4]),
        ([FERRY, "", STORM], [FERRY, DOGS, STORM], [0, 1, 2]),
        (["Pier A", FERRY, DOGS, "Pier B"], ["Pier B", FERRY, DOGS, "Pier A"], [3, 1, 2, 0]),
        (["Pier A", FERRY, DOGS, "Pier B"], ["Pier B", FERRY, DOGS, "Pier C"], [0, 1, 2, 3]),
        ([], [FERRY], [None]),
        ([FERRY], [], []),
    ],
)
def test_lines_are_traced_by_their_text(before, now, expected):
    assert origins(before, now) == expected


def test_a_chance_likeness_does_not_unsettle_lines_that_were_rewritten_one_for_one():
    before = [FERRY, "The first boat is at six.", "Our last boat goes at ten.", STORM]
    now = [FERRY, "Sailings begin at six.", "The final boat is at ten.", STORM]
    assert origins(before, now) == [0, 1, 2, 3]


def test_a_source_tells_a_rewritten_line_from_a_new_one():
    before = Version([FERRY, DOGS, STORM], ["Die Fähre", "Hunde an die Leine", "Sturm"])
    assert origins(before, Version([CAFE, FERRY, STORM], ["Hunde an die Leine", "Die Fähre", "Sturm"])) == [
        1,
        0,
        2,
    ]
    assert origins(before, Version([FERRY, CAFE, STORM], ["Die Fähre", "Das Café", "Sturm"])) == [0, None, 2]


def test_ids_decide_unless_the_sources_show_a_new_numbering():
    before = Version([FERRY, DOGS], ["Fähre", "Hunde"], ["1", "2"])
    assert origins(before, Version([CAFE, STORM], ["Hunde", "Fähren"], ["2", "1"])) == [1, 0]
    renumbered = Version([CAFE, FERRY, TICKETS], ["Café", "Fähre", "Hunde"], ["1", "2", "3"])
    assert origins(before, renumbered) == [None, 0, 1]
    assert origins(Version(["yes", "no"], None, ["a", "b"]), Version(["yes", "no"], None, ["c", "b"])) == [
        None,
        1,
    ]


@pytest.mark.parametrize("seed", range(5))
def test_every_line_is_found_when_all_are_edited_and_blocks_come_and_go(seed):
    draw = random.Random(seed)
    words = ["".join(draw.choices("abcdefghijklmnop", k=5)) for _ in range(500)]

    def line():
        return " ".join(draw.choices(words, k=9))

    before = [line() for _ in range(300)]
    now = [(origin, f"{text} {draw.choice(words)}") for origin, text in enumerate(before)]
    del now[200 : 200 + draw.randrange(60)]
    now[20:20] = [(None, line()) for _ in range(draw.randrange(60))]
    assert origins(before, [text for _, text in now]) == [origin for origin, _ in now]
