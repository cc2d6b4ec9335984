import pytest

FERRY = "The first ferry leaves the harbour at 6 and calls at every island."


def test_an_empty_line_gets_one_mark(shown):
    assert shown(" ", "Gate 12 is closed, {name}.") == [
        "empty [ ] Empty, but the reference has “Gate 12 is closed, {name}.”."
    ]
    assert shown(".", "", source="Gate 12") == ["empty [.] No words, but the source has “Gate 12”."]


def test_a_line_may_be_as_empty_as_its_reference(shown):
    assert shown("", "", " ") == shown("…", "...") == []


def test_a_line_that_breaks_off_is_not_also_missing_its_number(shown):
    assert shown("The first ferry leaves", FERRY) == [
        "truncated [leaves] Breaks off after “leaves”, at 33% of the length of the reference."
    ]


def test_a_lost_sentence(shown):
    assert shown("Dogs travel free.", "Dogs travel free. They must be kept on a lead.") == [
        "truncated [free.] Only 37% of the length of the reference."
    ]


def test_length_is_compared_across_scripts(shown):
    source = "In winter the ferry runs only twice a day."
    assert shown("冬天渡轮每天只开两班。", source=source) == []
    assert shown("冬天渡", source=source)[0].startswith("truncated [冬天渡] Breaks off")


def test_a_terse_line_is_whole_if_the_source_or_another_reference_is_as_short(shown):
    wordy = "We would like to thank you very much indeed for that."
    assert shown("Many thanks.", wordy) != []
    assert (
        shown("Many thanks.", wordy, "Thanks a lot.")
        == shown("Many thanks.", wordy, source="Danke sehr.")
        == []
    )


@pytest.mark.parametrize(
    ("line", "reference", "expected"),
    [
        ("We sail at dawn, sail at dawn, sail at dawn, sail at dawn.", "We sail at dawn.",
         "[sail at dawn, sail at dawn, sail at dawn] “sail at dawn” comes 4 times running."),
        ("我们天亮出发天亮出发天亮出发天亮出发。", "我们天亮出发。",
         "[天亮出发天亮出发天亮出发] “天亮出发” comes 4 times running."),
        ("नाव सुबह सुबह सुबह सुबह चलती है", "नाव सुबह चलती है", "[सुबह सुबह सुबह] “सुबह” comes 4 times running."),
        ("Das Hafenfenfenfenfen.", "Der Hafen.", "[fenfenfenfen] “fen” comes 5 times running."),
    ],
)  # fmt: skip
def test_loops(shown, line, reference, expected):
    assert shown(line, reference) == [f"repetition {expected}"]


def test_one_word_five_thousand_times(shown):
    (finding,) = shown("the " * 5000, "the boat")
    assert finding.endswith("“the” comes 5,000 times running.")


@pytest.mark.parametrize(
    ("line", "reference"),
    [
        ("It was very, very, very cold.", "It was extremely cold."),
        ("No, no, no, no, no!", "Oh no no no no."),
        ("It cost 1 000 000 000 000.", "It cost a trillion."),
        ("Nooooo......", "No..."),
    ],
)
def test_repeats_that_people_write(shown, line, reference):
    assert shown(line, reference) == []


@pytest.mark.parametrize(
    "unit", ["1", "1 000 ", "1万", "{", "{{", "<", "<a b=", "%", "#A", "@", "a.", "十", "ש"]
)
def test_long_runs_of_anything_are_ordinary_input(shown, unit):
    assert shown(f"{unit * 10_000} 77", "Gate 55.")
