"""Our verdicts on random format strings and plural forms are those of `msgfmt -c`."""

import os
import random
import re
import subprocess

import pytest

from tests.checks.messages_support import RULES, catalog, entry, evaluated, findings_in
from tests.support.programs import require

ENTRIES = 250  # for each syntax and language
# For each flag: directives, with `@` where a position or a name may stand, and signs that are none.
PIECES = {
    "c": (
        "%@s %@d %@d %@i %@u %@x %@ld %@lld %@zu %@hd %@c %@f %@.2f %@g %@Lf %@p %@ls %@-5d %@'d %@<PRIu64>",
        ["%%", "%", "%m", "% d", "%y", "%Id", "%*d", "%.*s", "%0$s"],
    ),
    "python": (
        "%@s %@s %@d %@d %@r %@i %@x %@f %@.1f %@e %@c %@5s %@ld",
        ["%%", "%", "% d", "%y", "%*d", "%1$s"],
    ),
    "python-brace": ("{@} {@} {@} {@:>5} {@:d} {@.name} {@[0]}", ["{{", "}}", "{", "{ a}"]),
    "qt": ("%@ %@ %@ %@ %L@", ["%", "%%", "%12"]),
    "qt-plural": ("%n %Ln", ["%"]),
    "java-printf": ("%@s %@s %@d %@x %@f %@,d %@.1f %@c %@tY", ["%%", "%n", "%y"]),
}
NAMES = ["count", "user", "place", "day"]


def arguments(flag, rng):
    """A source's directives, each with its name or position, and whether those are written."""
    shapes = rng.choices(PIECES[flag][0].split(), k=1 if flag == "qt-plural" else rng.randint(1, 3))
    named = "python" in flag and (flag == "python" or rng.random() < 0.5)
    keys = NAMES if named else "012" if flag == "python-brace" else "123"
    return list(zip(shapes, keys, strict=False)), flag in ("python-brace", "qt") or rng.random() < 0.5


def written(flag, directives, keyed):
    label = {"c": "{}$", "java-printf": "{}$", "python": "({})"}.get(flag, "{}")
    return [shape.replace("@", label.format(key) if keyed else "") for shape, key in directives]


def translation(flag, directives, keyed, rng):
    """The directives after up to two random changes, some of which are harmless."""
    own, shapes, signs = list(directives), PIECES[flag][0].split(), []
    for change in rng.choices(
        ["drop", "swap", "type", "repeat", "key", "keyed", "sign"], k=rng.randint(0, 2)
    ):
        at = rng.randrange(len(own)) if own else None
        if change == "swap":
            rng.shuffle(own)
        elif change == "keyed" and flag not in ("python-brace", "qt"):
            keyed = not keyed
        elif change == "sign":
            signs.append(rng.choice(PIECES[flag][1]))
        elif at is not None:
            shape, key = own[at]
            own[at : at + 1] = {
                "drop": [],
                "type": [(rng.choice(shapes), key)],
                "key": [(shape, "4" if key.isdigit() else "other")],
            }.get(change, [own[at]] * 2)
    return "Ä " + " ö ".join([*written(flag, own, keyed), *signs]) + "!"


def random_entry(flag, number, forms, rng):
    directives, keyed = arguments(flag, rng)
    source = f"Text {number}: " + " and ".join(written(flag, directives, keyed))
    if rng.random() < 0.5:
        return entry(source, translation(flag, directives, keyed, rng), f"{flag}-format")
    translations = [f"Ü {' '.join(written(flag, directives, keyed))}"] * forms
    translations[rng.randrange(forms)] = translation(flag, directives, keyed, rng)
    singular = rng.choice([source, f"Text {number}: one"])
    return entry([singular, source], translations, f"{flag}-format")


def refused_lines(text):
    """The lines on which msgfmt finds a fatal error."""
    command = [require("msgfmt"), "-c", "-o", os.devnull, "-"]
    result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", env={"LC_ALL": "C"})
    lines = {int(line) for line in re.findall(r"^<stdin>:(\d+): (?!warning)", result.stderr, re.MULTILINE)}
    assert bool(lines) == bool(result.returncode), result.stderr
    return lines


def warned_lines(text):
    evaluation = evaluated(text)
    place = evaluation.sides.hypothesis.segments.place
    return {place(index, 0).line + 1 for index, each in findings_in(evaluation) if each.severity == "warning"}


def crashes_python(text):
    """Whether `str.format` fails on a translation of this entry, given its source's arguments."""
    *_, source = re.findall(r'^msgid\w* "(.*)"', text, re.MULTILINE)
    fields = [
        set(re.findall(r"\{[^{}]+\}", each)) for each in re.findall(r'^msgstr\S* "(.*)"', text, re.MULTILINE)
    ]
    return any(field not in source for each in fields for field in each)


@pytest.mark.parametrize("language", RULES)
@pytest.mark.parametrize("flag", PIECES)
def test_format_strings(flag, language):
    rng, forms = random.Random(f"{flag} {language}"), int(RULES[language][9])
    entries = [random_entry(flag, number, forms, rng) for number in range(ENTRIES)]
    text = catalog(*entries, language=language)
    owners = [
        None,
        *(number for number, block in enumerate(text.split("\n\n"), -1) for _ in f"{block}\n".split("\n")),
    ]
    theirs, ours = (
        {entries[owners[line]] for line in lines(text)} for lines in (refused_lines, warned_lines)
    )
    assert 0.05 * ENTRIES < len(theirs) < 0.9 * ENTRIES
    assert sorted(theirs - ours) == []
    # msgfmt overlooks an unknown field in a form for few counts, though it raises a KeyError.
    assert [
        each for each in sorted(ours - theirs) if flag != "python-brace" or not crashes_python(each)
    ] == []


def test_plural_rules_and_numbers_of_forms():
    rng = random.Random(0)
    rules = [
        *RULES.values(),
        "",
        "nplurals=2;",
        "plural=n>1;",
        "nplurals=2; plural=n;",
        "nplurals=2; plural=n >;",
    ]
    rules += "nplurals=2; plural=1/n;", "nplurals=INTEGER; plural=EXPRESSION;", "nplurals=3; plural=n>1;"
    for rule in rules:
        for forms in {1, 2, 3, rng.randint(4, 7), 6}:
            text = catalog(entry(["A boat", "Boats"], ["Boot"] * forms), rule=rule)
            assert bool(warned_lines(text)) == bool(refused_lines(text)), text
