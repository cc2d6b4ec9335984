import pytest


@pytest.mark.parametrize(
    "lost",
    [
        "%s", "%1$s", "%(name)s", "%.2f", "%@", "%1", "{}", "{0}", "{name}", "{{name}}", "${name}",
        "%{name}", "#NAME#", "%NAME%", "[PERSON2]", "<br/>", "</b>", '<x id="1"/>',
    ],
)  # fmt: skip
def test_a_lost_placeholder(shown, lost):
    assert shown("Hallo an Bord", source=f"Welcome {lost} aboard") == [
        f"placeholder [Bord] “{lost}” from the source is missing."
    ]


@pytest.mark.parametrize(
    ("damaged", "original"),
    [
        ("# NAME#", "#NAME#"),
        ("#姓名#", "#NAME#"),
        ("{Name}", "{name}"),
        ("% s", "%s"),
        ("%d", "%s"),
        ("< b >", "<b>"),
    ],
)
def test_a_damaged_placeholder_is_one_finding(shown, damaged, original):
    assert shown(f"Hallo {damaged}!", f"Hallo {original}!") == [
        f"placeholder [{damaged}] “{damaged}” here, but the reference has “{original}”."
    ]


def test_too_few_and_too_many(shown):
    assert shown("%s und", "%s und %s") == [
        "placeholder [und] “%s” is missing: the reference has 2, this has 1."
    ]
    assert shown("%s und %s", "%s und") == ["placeholder [%s] “%s” comes more often than in the reference."]
    assert shown("Hallo {0}", "Hallo du") == ["placeholder [{0}] “{0}” is not in the reference."]


@pytest.mark.parametrize(
    ("line", "source"),
    [
        ("%2$s von %1$s", "%s's %s"),
        ('<a title="Hafen">hier</a><br>', '<a title="harbour">here</a><br/>'),
        ("zu 100%ig, 5 % der Zeit", "100% sure, 5%of the time"),
        ("wenn a < b und c > d", "if a<b and c>d"),
        ("{n, plural, one {Boot} other {Boote}}", "{n, plural, one {boat} other {boats}}"),
    ],
)
def test_right_translations_of_markup(shown, line, source):
    assert shown(line, source=source) == []


@pytest.mark.parametrize(
    ("line", "mark"),
    [
        ("Leucht@@ turm", "@@"), ("Leucht ▁turm", "▁"), ("Leucht ##turm", "##"), ("Der ĠTurm", "Ġ"),
        ("Leuchtturm</w>", "</w>"), ("Der <unk>", "<unk>"), ("Leuchtturm</s>", "</s>"),
        ("Leucht @-@ turm", "@-@"),
    ],
)  # fmt: skip
def test_debris(shown, line, mark):
    (finding,) = shown(line, "Leuchtturm")
    assert finding.startswith(f"subword [{mark}] “{mark}” ")


def test_pieces_are_one_cause_and_other_marks_still_land(shown):
    assert shown("Ge@@ baut 18@@ 87, Höhe 4@@ 1 m", "Gebaut 1887, Höhe 40 m") == [
        "subword [@@] “@@” is a subword mark: the pieces were not joined (3 in this line).",
        "number [4@@ 1 m] “41 m” here, but the reference has “40 m”.",
    ]


@pytest.mark.parametrize(
    ("line", "reference"),
    [
        ("## Fahrplan", "Fahrplan"), ("Fil-bidu ta' Ġunju naħdmu", "F'Lulju naħdmu"),
        ("Der <unk>", "Ein <unk>"), ("#NAME##URL#", "#NAME# #URL#"),
    ],
)  # fmt: skip
def test_what_only_looks_like_debris(shown, line, reference):
    assert shown(line, reference) == []
