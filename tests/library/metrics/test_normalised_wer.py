import random

import pytest

import hypref
from hypref.options import Options
from hypref.scorer import Scorer, choose_setup
from hypref.segment import Segment
from hypref.text.transcript import TranscriptRules


def rate(hypothesis, reference, metric="wer-norm", **options):
    score = hypref.score([hypothesis], [reference], metric, **options).corpus[metric]
    return score.errors, score.reference_length


@pytest.mark.parametrize(
    ("hypothesis", "reference", "words"),
    [
        ("a second hand boat", "A second-hand boat.", 4),
        ("the tide turned late at night", "The tide turned—late–at--night", 6),
        ("port and or starboard", "port and/or starboard", 4),
        ("well yes the end", "Well,yes...the end", 4),
        ("the us at 5 pm", "The U.S. at 5 p.m.", 5),
        ("pier 19 takes 10 15 boats", "Pier-19 takes 10–15 boats", 6),
        ("it fell to -3", "It fell to −3.", 4),
        ("it fell to -3", "It fell to (–3)", 4),
        ("we paid 1200000.5", "We paid 1,200,000.5", 3),
        ("we paid 1500 and 100000", "We paid 1,500 and 1,00,000", 5),
        ("we paid 12500", "We paid 12\u202f500", 3),
        ("das sind 1500 und 2.5 und 10000", "Das sind 1.500 und 2,5 und 10 000", 7),
        ("up 0.5% to €20 or -$3", "Up .5 % to 20 € or $-3", 6),
        ("in 2020 $5 was 1 1/2 fares", "In 2020, $5 was 1½ fares", 7),
        ("count 1 2 3", "Count 1,2,3", 4),
        ("<|de|><|0.00|>the[cough]gulls<unk> cry</s>", "The gulls (laughter) cry [door slams]", 3),
        ("[BLANK_AUDIO] ++breath++ %HESITATION so ♪", ">> So {noise} [soft piano music playing on]", 1),
        ("we're at the skippers house dont go", "We’re at the ‘skippers’ house, don´t go", 7),
        ("lighthouse", "light\u00adhouse\u200e", 1),
        ("ışık istanbulda ırmak", "IŞIK İstanbul'da Irmak", 3),
        ("i\u0307zmir sıcak", "İZMİR SICAK", 2),
        ("qızıl və ipək", "QIZIL VƏ İPƏK", 3),
        ("i think it is in istanbul or diyarbakır", "I think It Is In İstanbul or DİYARBAKIR", 8),
        ("iaşi şi ţara întreagă", "IAŞI ŞI ŢARA ÎNTREAGĂ", 4),
        ("cafe\u0301 किताबें", "Café, किताबें।", 2),
        ("气温是-3度 wifi 1 2", "气温是−３度，WiFi 1，2。", 8),
    ],
)
def test_another_way_to_write_the_same_words_is_no_error(hypothesis, reference, words):
    assert rate(hypothesis, reference) == (0, words)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2.5", "25"),
        ("2,5", "25"),
        (".5", "5"),
        ("1.500", "1500"),
        ("1.500", "1,500"),
        ("0,125", "0125"),
        ("-7", "7"),
        ("−7", "+7"),
        ("-$7", "$7"),
        ("9:15", "915"),
        ("3/4", "34"),
        ("3/4", "3-4"),
        ("3-4", "34"),
        ("1½", "11/2"),
        ("10²", "102"),
        ("40%", "40"),
        ("$40", "€40"),
        ("we're", "were"),
        ("re-sign", "resign"),
        ("c#", "c"),
        ("(to the left)", "(to the right)"),
        ("[when we came to the left]", "[when we came to the right]"),
        ("a < b or c > d", "a < b and c > d"),
        ("résumé", "resume"),
        ("दिन", "दान"),
    ],
)
def test_other_words_and_other_numbers_stay_errors(one, other):
    assert rate(f"it was {one} then", f"it was {other} then")[0] > 0
    assert rate(f"it was {other} then", f"it was {one} then")[0] > 0


def test_a_number_is_one_word_and_a_tag_is_none():
    assert rate("<|en|>fares rose 25 to 4 [noise]", "fares rose 2.5% to -4") == (2, 5)


def test_turkish_keeps_its_two_letters_i_apart():
    assert rate("kir çok güzel", "KIR çok güzel") == (1, 3)


def test_what_the_text_cannot_tell_can_be_set_and_shows_in_the_signature():
    told = {"wer-norm": {"turkish-case": True, "decimal-comma": True}}
    assert (rate("ırmak 1500", "IRMAK 1.500"), rate("ırmak 1500", "IRMAK 1.500", **told)) == ((2, 2), (0, 2))
    signatures = [
        hypref.explain("a", "a", "wer-norm", **own).scores["wer-norm"].signature for own in ({}, told)
    ]
    assert "case:lc|tok:none|norm:nfkc+tags+word-breaks+numbers|dec:point" in signatures[0]
    assert "case:lc-tr|" in signatures[1]
    assert "dec:comma" in signatures[1]


def test_the_users_own_punctuation_setting_does_not_reach_it():
    assert rate("25 half full", "2.5 half-full", normalize=["punctuation"]) == (1, 3)


def test_words_keep_their_places():
    text = "<|en|>İt’s low-cost[noise]—1,500 € or −.5 %, U.S."
    found = hypref.explain(text, "and so it is", "wer-norm").details["wer-norm"].hypothesis_tokens
    places = [text[token.start : token.end] for token in found]
    assert places == ["İt’s", "low", "cost", "1,500 €", "or", "−.5 %", "U.S"]


def test_lines_batches_and_places_agree_on_odd_text():
    pieces = [
        *"aIİıß19 0.,-−/:'’%$€<>[]()|½²ﬁ好ー，\u0301\u00a0\u200b\x1c",
        "  ",
        "000",
        "noise",
        "n't",
        "<|x|>",
    ]
    draw = random.Random(4)
    columns = [["".join(draw.choices(pieces, k=draw.randrange(14))) for _ in range(1500)] for _ in range(2)]
    for sample in ("the boat", "ışık çok", "今天渡轮"):
        options = Options(metrics=("wer", "wer-norm", "cer"), equivalent=(("a", "noise"),))
        scorer = Scorer(options, choose_setup(options, [sample], "1"))
        segments = [Segment(text, [reference]) for text, reference in zip(*columns, strict=True)]
        one_by_one = [scorer.statistics([segment])[0] for segment in segments]
        assert (scorer.statistics(segments) == one_by_one).all()
        for rules in [*(metric.rules for metric in scorer.metrics.values()), TranscriptRules("none")]:
            for text in columns[0]:
                placed = rules.placed_tokens(text)
                assert [token.text for token in placed] == rules.tokens(text)
                assert all(0 <= token.start < token.end <= len(text) for token in placed), text


@pytest.mark.parametrize(
    ("hypothesis", "reference", "expected"),
    [
        ("港口很安静", "港口 很 安静", (0, 5)),
        ("コーヒーを飲む。", "コーヒー を\u3000飲む 。", (0, 8)),
        ("เรือมาแล้ว", "เรือ มา แล้ว", (0, 10)),
        ("我用smart phone打", "我 用 smart phone 打", (0, 14)),
        ("我用smartphone打", "我用smart phone打", (1, 14)),
        ("배가왔다", "배가 왔다", (1, 5)),
    ],
)
def test_cer_counts_only_the_spaces_that_a_script_has(hypothesis, reference, expected):
    assert rate(hypothesis, reference, "cer") == expected


def test_cer_counts_every_space_when_asked_and_signs_the_difference():
    default, asked = (
        hypref.explain("港口很静", "港口 很 静", "cer", cer=own).scores["cer"]
        for own in ({}, {"whitespace": True})
    )
    assert (default.errors, asked.errors) == (0, 2)
    assert default.signature != asked.signature


@pytest.mark.parametrize("metric", ["wer", "wer-norm", "wer-raw"])
def test_an_english_word_among_characters_is_one_token(metric):
    assert rate("あしたmailをおくる", "あした meeting をおくる", metric) == (1, 8)
    assert rate("サーバーをreset", "サーバーをrestart", metric) == (1, 6)
    assert rate("他说we’re很好", "他说they’re很好", metric) == (1, 5)


def test_chinese_goes_by_characters_where_english_is_the_most_unless_it_is_a_mere_name():
    assert rate("打开the new tide table", "打开 the new tide table", "wer") == (0, 6)
    trip = "we took the early boat to the island, and " * 3 + "went on to 厦门"
    assert rate(trip, trip, "wer") == (0, 31)


def test_a_tokeniser_that_the_user_names_is_still_used():
    assert rate("あしたab", "あしたcd", "wer", tokenize="char") == (2, 5)


def test_rouge_does_not_sign_its_tokens_as_those_of_rouge_score():
    assert "tok:rouge-unicode|" in hypref.explain("über", "über", "rouge1").scores["rouge1"].signature


@pytest.mark.parametrize(
    ("written", "same", "other"),
    [
        ("Instagram", "instagram", "ınstagram"),
        ("Instagram'ı", "instagramı", "instagrami"),
        ("INSTAGRAM'I", "instagramı", "instagrami"),
        ("Intel IBM IKEA Islamabad", "intel ibm ikea islamabad", "ıntel ıbm ıkea ıslamabad"),
        (
            "LinkedIn FBI AI WIFI NETFLIX II",
            "linkedin fbi ai wifi netflix ii",
            "linkedın fbı aı wıfı netflıx ıı",
        ),
        (
            "Irmak Irak Isparta Israr Isı Ilık Işık",
            "ırmak ırak ısparta ısrar ısı ılık ışık",
            "irmak irak isparta israr isı ilık işık",
        ),
        ("ISI ILIK SIRA KRALIN ALIYOR", "ısı ılık sıra kralın alıyor", "isi ilik sira kralin aliyor"),
    ],
)
def test_a_turkish_capital_i_is_dotless_only_in_a_turkish_word(written, same, other):
    turkish, words = {"wer-norm": {"turkish-case": True}}, len(same.split())
    assert (rate(written, same, **turkish), rate(written, other, **turkish)) == ((0, words), (words, words))
