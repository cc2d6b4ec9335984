import pytest

from tests.checks.messages_support import catalog, described, entry, evaluated, found

ORDER = "To change their order, give each its position."


@pytest.mark.parametrize("flag", ["c-format", ""])
def test_types_in_another_order_are_given_positions(flag):
    assert found("%s caught %d fish", "%d Fische fing %s", flag) == [
        f"[%d] “%d” stands where the program passes “%s”. {ORDER} -> %2$d Fische fing %1$s"
    ]
    assert found("%s caught %d fish", "%2$d Fische fing %1$s", flag) == []


@pytest.mark.parametrize(
    ("flag", "source", "translation", "expected"),
    [
        ("c", "%s tows %s", "%1$s zieht %1$s", "[%1$s] “%2$s” from the source is missing."),
        ("c", "%s tows %s", "%2$s zieht %s", "[%s] Either each directive has a position, or none has."),
        ("c", "%ld knots", "%d Knoten", "[%d] “%d” here, but the source has “%ld”. -> %ld Knoten"),
        ("c", "Port %s", "Порт %ы", "[%ы] “%ы” here, but the source has “%s”. -> Порт %s"),
        (
            "c",
            "%d%% full",
            "%d% voll",
            "[%] This “%” starts no directive. Write “%%” for the sign. -> %d%% voll",
        ),
        (
            "c",
            "%d%% dry",
            "%d% dürr",
            "[% d] “% d” is read as a directive. Write “%%” for the sign. -> %d%% dürr",
        ),
        (
            "python",
            "%(ship)s",
            "%(Schiff)s",
            "[%(Schiff)s] “%(Schiff)s” here, but the source has “%(ship)s”. -> %(ship)s",
        ),
        (
            "python",
            "%s: %d",
            "%d: %s",
            "[%d] “%d” stands where the program passes “%s”. Python keeps the source's order.",
        ),
        (
            "python-brace",
            "{a} left",
            "{a} fuhr }",
            "[}] This “}” belongs to no field. Write “}}” for the sign. -> {a} fuhr }}",
        ),
        ("python-brace", "{} to {}", "{1} von {}", "[{}] Either each “{}” has a number, or none has."),
        ("python-brace", "{} to {}", "Nach {}", "[{}] “{}” from the source is missing."),
        ("java", "From {0}", "De l'{0}", "[l'{0}] “{0}” from the source is missing."),
        ("csharp", "{0,5:N} m", "{0:F m", "[{] This “{” belongs to no field. Write “{{” for the sign."),
        ("javascript", "%j in %s", "%j", "[%j] “%s” from the source is missing."),
        ("qt", "%1 of %2", "%1 von %3", "[%3] “%3” here, but the source has “%2”. -> %1 von %2"),
        ("sh", "In $PORT", "In $HAFEN", "[$HAFEN] “$HAFEN” here, but the source has “$PORT”. -> In $PORT"),
    ],
)
def test_flagged_faults(flag, source, translation, expected):
    assert found(source, translation, f"{flag}-format") == [expected]


@pytest.mark.parametrize(
    ("flag", "source", "translation"),
    [
        ("c-format", "%d boats", "%Id قایق"),
        ("c-format", "%.1f m, %m", "%5.2f m"),
        ("no-c-format", "Use %s for the name", "Das steht für den Namen"),
        ("python-brace-format", "{} to {}", "Nach {1} von {0}"),
        ("java-format", "From {0}", "De l''{0}"),
        ("sh-format", "In $PORT", "Im ${PORT}er Hafen"),
        ("", "Rang %d times", "%dmal geläutet"),
        ("", "%d/%m/%Y", "%e. %B %Y"),
        ("", "%@ met %lld guests", "%2$lld Gäste traf %1$@"),
        ("", "Start %@\nRun %@\nLaunch %@", "Starte %@"),
        ("", "Braces { }", "Klammern {}"),
        ("", "%dx%d pixels", "%d × %d Pixel"),
        ("", "100% sure of %s", "Bei %s zu 100 % sicher"),
        ("", "Write \\x{...} or \\N{name}", "Schreibe \\x{…} oder \\N{Name}"),
        ("", "{{n, number}} by {{- who}}", "{{n}} von {{who}}"),
        ("", "Docked at %1", "已停靠%1號"),
        ("", "Left %1 hours ago", "%1시간 전 출발"),
        ("", "Save %1%", "%%1 kazanın"),
        ("", "It costs $12, or $1 a day", "Es kostet 12 $ oder 1 $ am Tag"),
    ],
)
def test_right_translations(flag, source, translation):
    assert found(source, translation, flag) == []


@pytest.mark.parametrize(
    ("flag", "ship"), [("", "{ship}"), ("icu-format", "{ship}"), ("python-format", "%(ship)s")]
)
def test_a_variable_that_comes_less_often_breaks_nothing_but_is_told(flag, ship):
    assert found(f"{ship} left, and {ship} is late", f"{ship} fuhr ab und ist spät", flag) == [
        f"information [spät] “{ship}” is missing: the source has 2, this has 1."
    ]


def test_the_underscore_in_the_name_of_a_key_is_no_accelerator():
    assert found("Page_Down", "Bild ab", beside=["_Open"]) == []
    assert len(found("Pa_ge", "Seite", beside=["_Open"])) == 1


@pytest.mark.parametrize(
    ("original", "damaged"),
    [
        ("%ship%", "%Ship%"),
        ("%ship%", "%船名%"),
        ("{{ship}}", "{ship}"),
        ("{{ship}}", "{{schiff}}"),
        ("{{ship}}", "{{ship}"),
        ("$1", "$2"),
        ("$ship", "$schiff"),
        ("$t(ship)", "$t(schiff)"),
        ("%s", "％s"),
        ("{ship}", "｛ship｝"),
        ("%#@ships@", "%@"),
    ],
)
def test_a_damaged_variable_is_restored(original, damaged):
    assert found(f"Board {original} now", f"Auf {damaged} gehen") == [
        f"[{damaged}] “{damaged}” here, but the source has “{original}”. -> Auf {original} gehen"
    ]


def test_a_brace_without_a_partner():
    assert found("Board {ship}", "Auf {ship}} gehen") == ["[}] This “}” has no partner."]


def test_the_setting_serves_where_nothing_else_tells():
    source, translation = "Welcome, {name}", "Bienvenue à l'{name}"
    assert found(source, translation) == []
    assert "apostrophe starts a quotation" in found(source, translation, syntax="icu")[0]
    assert found(source, translation, "python-brace-format", syntax="icu") == []
    choice = "{n, plural, one {a boat} other {# boats}}"
    assert (
        "apostrophe starts a quotation"
        in found(source, translation, beside=[choice], syntax="python-brace")[0]
    )


def test_the_syntax_follows_an_edit_of_the_sources():
    evaluation = evaluated(catalog(entry("_Open", "Öffnen"), entry("Quit", "Ende")).replace("_O", "O"))
    assert described(evaluation) == []
    side = evaluation.sides.source
    place = side.segments.place(0, 0)
    evaluation.apply_edit(side.document, side.document.edit(place, place, "_"))
    evaluation.work.finish()
    assert described(evaluation) == ["information [Öffnen] The accelerator is missing: the source has “_O”."]


@pytest.mark.parametrize("sign", "&_~")
def test_accelerators(sign):
    def check(source, translation, **keys):
        return found(
            source.replace("&", sign), translation.replace("&", sign), beside=[f"{sign}Quit"], **keys
        )

    assert check("Drop an&chor", "&Ankern") == check("&Moor", "係留(&M)") == []
    assert check("&Moor", "Anlegen") == [
        f"information [Anlegen] The accelerator is missing: the source has “{sign}M”."
    ]
    assert "second accelerator" in check("&Moor", "&An&legen")[0]
    term = [{"source": "ferry", "target": "Fähre", "forbidden": "Dampfer"}]
    assert check("Book a fe&rry", "Fä&hre buchen", term=term) == []
    assert check("Book a fe&rry", "Damp&fer buchen", term=term) == [
        f"[Damp{sign}fer] The term list forbids “Dampfer” for “ferry”; use “Fähre”."
    ]


@pytest.mark.parametrize("source", ["Q&A", "Ropes & hooks", "Ropes&nbsp;only", "See example.org/?a=1&b=2"])
def test_what_is_no_accelerator(source):
    assert found(source, "Taue", beside=["&Quit"]) == []
