import pytest

from hypref.text.language import guess_language
from tests.support.corpora import data_path, read_lines

LINES = {
    "en": [
        "It was good",
        "Quarterly revenue fell sharply",
        "Yes",
        "“It’s fine,” said Zoë.",
        "José Müller met François Hollande",
        "a café near São Paulo",
        "Los Angeles Lakers win",
        "HE HOPED THERE WOULD BE STEW",
        "The sign reads 出口 and points left 😀",
        "Take 5 mg twice a day.",
        "12 345",
        "",
    ],
    "other": [
        "Es war gut",
        "Der Umsatz ist stark gesunken",
        "Het was goed",
        "Saya suka makan nasi goreng",
        "C'était très bon",
        "El perro duerme en la cama",
        "Aceasta este o maşină şi o casă în oraş",
        "Bu gün hava çox yaxşıdır və günəşlidir",
        "Привет",
        "今日はいい天気です",
        "यह अच्छा था",
    ],
    "tr": ["Bu çok iyi", "Toplantı yarın sabah başlayacak"],
    "zh": ["很好", "苹果发布了新的 iPhone 手机"],
}


@pytest.mark.parametrize(("language", "line"), [(key, line) for key in LINES for line in LINES[key]])
def test_one_short_line(language, line):
    assert guess_language([line]) == language


def test_a_foreign_line_does_not_decide_a_file():
    assert guess_language(["Das ist nicht gut", *LINES["en"]]) == "en"
    assert guess_language(["This is the title", *LINES["other"][:2] * 3]) == "other"


@pytest.mark.parametrize(
    "name",
    [
        "wmt22.en-de/source.en.txt",
        "wmt22.en-de/ref.A.de.txt",
        "wmt22.en-zh/ref.A.zh.txt",
        "wmt22.en-ja/ref.A.ja.txt",
        "wmt22.ja-en/ref.A.en.txt",
        "wmt23.en-he/ref.A.he.txt",
        "wmt24.en-hi/ref.A.hi.txt",
    ],
)
def test_real_files_and_nearly_all_their_lines(name):
    code = name.split(".")[-2]
    expected = code if code in ("en", "zh") else "other"
    lines = read_lines(data_path(f"mt/{name}"))
    assert guess_language(lines) == expected
    alone = [guess_language([line]) for line in lines[::10]]
    assert alone.count(expected) > 0.95 * len(alone)
