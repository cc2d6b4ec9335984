import click

from hypref_server.views.columns import aligned


def test_a_long_label_leaves_the_columns_in_line():
    long = "“stellvertretende Ministerpräsidentin” → “Vizepremierministerin”"
    rows = [["", "", "", "see lines"], ["Ref", long, "2 times", "7"], ["", "“a” → “b”", "20 times", "8"]]
    heading, label, rest, short = map(click.unstyle, aligned(rows, narrow=1))
    assert label == f"Ref  {long}"
    assert rest.index("2 times") == short.index("20 times")
    assert rest.index("7") == short.index("8") == heading.index("see lines")
