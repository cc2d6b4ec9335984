import pytest

from tests.benchmarks.checks import text_findings
from tests.benchmarks.faults import Line


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1,000.5", "1.000,5"), ("1,000.5", "1 000,5"), ("1000.50", "1\u00a0000,5"),
        ("1'000", "1\u202f000"), ("12,34,567", "1,234,567"), ("2021", "२०२१"), ("3.5", "٣٫٥"),
        ("1,250", "１，２５０"), ("1.5", "1・5"), ("8:30 pm", "20.30 Uhr"), ("8 pm", "20:00"),
        ("09:05", "9時5分"), ("May 12, 2021", "12.05.2021"), ("March 3", "3月3日"),
        ("the 1990s", "20世纪90年代"), ("2020-21", "2020-2021"), ("20% off", "8折"),
        ("1.2 million", "120万"), ("350 million", "3億5000万"), ("2 billion", "20亿"),
        ("2 bn", "2 Milliarden"), ("25 million", "2千5百万"), ("500,000", "5 lakh"), ("50k", "50 000"),
        ("25", "twenty-five"), ("25", "fünfundzwanzig"), ("200", "two hundred"), ("35", "三十五"),
        ("3", "трёх"), ("24/7", "rund um die Uhr"), ("3", "kolme"),
    ],
)  # fmt: skip
def test_the_same_number(shown, one, other):
    assert shown(f"x {one} y", f"x {other} y") == shown(f"x {other} y", f"x {one} y") == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1,000.5", "1 000,6"), ("1,000", "1"), ("3.5", "35"), ("3.5", "5.3"), ("1987", "1887"),
        ("२०२१", "2012"), ("8:30", "8:45"), ("75万", "75 million"), ("5 million", "5 billion"),
        ("12.05.2021", "12.06.2021"),
    ],
)  # fmt: skip
def test_a_changed_number(shown, one, other):
    assert shown(f"x {one} y", f"x {other} y") == [
        f"number [{one}] “{one}” here, but the reference has “{other}”."
    ]


def test_lost_and_added_numbers(shown):
    assert shown("It has berths.", "It has 40 berths.") == [
        "number [berths.] “40” from the reference is missing."
    ]
    assert shown("It has 4 decks.", "It has three decks.") == ["number [4] “4” is not in the reference."]
    assert shown("3 by 4", "3 by 3") == ["number [4] “4” here, but the reference has “3”."]


def test_the_source_or_any_reference_can_vouch_for_a_number(shown):
    assert shown("Noch 10 Meilen.", "Noch 16 km.", source="10 miles to go.") == []
    assert shown("Noch 16 km.", "Noch 10 Meilen.", "Noch 16 km.", source="10 miles to go.") == []
    assert shown("Noch 11 Meilen.", source="10 miles to go.") == [
        "number [11] “11” here, but the source has “10”."
    ]


def test_a_dismissal_outlasts_other_edits_to_the_line():
    def keys(text):
        return [finding.key for finding in text_findings(Line(text, ("Pier 30 at 45.",), None))]

    assert keys("Pier 31 at 46.") == keys("Go to pier 31, at 46.") == [("number", "31"), ("number", "46")]
