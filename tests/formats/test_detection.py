import json

import pytest

from hypref_server.formats import ReadOptions, detect_format, held_roles
from tests.support.corpora import data_path, read_lines

GROUPS = "a red car\nthe red car\n\ntwo tall trees\ntall trees\nsome trees\n\nan old bridge\n"


def detect(name, text, *partners):
    return detect_format(name, text.split("\n"), [partner.split("\n") for partner in partners])


@pytest.mark.parametrize(
    ("format", "name", "text"),
    [
        ("kaldi", "17.txt", "1089-134686-0001 stuff it\n1089-134686-0002\n"),
        ("kaldi", "hyp.txt", "\ufeffutt1 good day\r\nutt2 hello\r\n"),
        ("kaldi", "hyp.txt", "u1 good day\nu2 hello\n"),
        ("kaldi", "hyp.txt", "BAC009S0764W0121 你 好\nBAC009S0764W0122 再 见\n"),
        ("kaldi", "hyp.txt", "sw02001-A_000098-001156 hi um\n"),
        ("kaldi", "hyp.tsv", "spk1_a\tgood day\nspk1_b\thello\n"),
        ("kaldi", "hyp.txt", "utt1 a\nutt2 b\nstray words\nutt3 c\n"),
        ("kaldi", "text", "001 good day\n002 hello\n"),
        ("trn", "hyp.txt", "good day (4t0c0201)\n(4t0c0202)\n"),
        ("trn", "HYP.TRN", "half typed ("),
        ("fairseq", "out.log", "2020 | INFO | loading\nS-3\tein\nH-3\t-0.5\tone\n"),
        ("jsonl", "a.jsonl", '{"hyp": "ha'),
        ("jsonl", "manifest.json", '{"audio_filepath": "a.wav", "text": "a", "pred_text": "b"}\n'),
        ("jsonl", "a.json", '{"utt": "a", "words": "b"}\n{"utt": "c", "words": "d"}\n'),
        ("jsonl", "a.json", '[\n {"hyp": "a", "ref": "b"}\n]'),
        ("jsonl", "-", '{"hyp": "a", "ref": "b"}\n{"hyp": "c", "re'),
        ("jsonl", "hyp.txt", '{"text": "an answer"}\n{"text": "another"}\n'),
        ("catalog", "de.json", '{"text": "Schrift", "open": "Öffnen"}'),
        ("coco", "a.json", '[{"image_id": 1, "caption": "a c'),
        ("coco", "a.json", '{"info": {}, "images": [{"id": 1}, {"id'),
        ("coco", "a.json", '{\n "cat.jpg": ["a cat"],\n "dog.jpg": ["a d'),
        ("tsv", "a.tsv", "unknown\theaders\n"),
        ("tsv", "a.txt", "Source\tMT\tReference\na\tb\tc\n"),
        ("csv", "a.CSV", "anything"),
        ("csv", "-", "hyp;ref\na;b\n"),
    ],
)
def test_one_file_tells_its_format(format, name, text):
    assert detect(name, text) == format


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1. First.\n2. Second.\n3. Third.\n",
        "1 First\n2 Second\n3 Third\n",
        "1.1 First\n1.2 Second\n",
        "Q1 Why?\nQ2 How?\n",
        "Step1 Mix.\nStep2 Bake.\n",
        "2020-01-05 It rained.\n2020-01-06 It snowed.\n",
        "10:15 Arrival\n10:45 Talks\n",
        "1990-1995 Studies\n1995-2001 Work\n",
        "COVID-19 spreads.\n",
        "A320 lands.\nB737 leaves.\n",
        "@user_1 hello\n@user_2 bye\n",
        "SPEAKER_00 yes\nSPEAKER_01 no\nSPEAKER_00 so\nSPEAKER_01 well\n",
        "So I said no (laughs)\nAnd then (applause)\n",
        "It was shown (2019)\nIt was denied (2021)\n",
        "The source\tof the text\nwas lost\n",
        "Source, translation and more\nwere lost, he said\n",
        '{"a": 1}\nis an object\n',
        "[music]\n[applause]\n",
        "H-1 visas are rare\nS-400 missiles are not\n",
        "one\n\nthree\nfour\n",
        # A clause is one word, on which no pattern may backtrack.
        f"3{'つの港をめぐる' * 20}。\n2{'日目は雨だった' * 20}。\n",
    ],
)
def test_doubt_means_lines(text):
    assert detect("hyp.txt", text) == detect("hyp.txt", text, text) == "lines"


def test_partners_show_that_numbers_are_ids():
    assert detect("hyp.txt", "2 b\n1 a\n3 c\n", "1 a\n2 b\n3 c\n") == "kaldi"
    assert detect("hyp.txt", "b (2)\na (1)\n", "a (1)\nb (2)\n") == "trn"
    assert detect("hyp.txt", "u2 b\n", "u1 a\nu2 b\n") == "kaldi"


@pytest.mark.parametrize("line", ["{} the door is open", "{}: the door is open", "{} दरवाज़ा खुला है"])
def test_numbers_before_unpunctuated_words_are_ids_in_any_script(line):
    spoken, written = ("".join(f"{line.format(n)}{end}\n" for n in range(12)) for end in ("", "।"))
    assert (detect("hyp.txt", spoken, spoken), detect("hyp.txt", written, written)) == ("kaldi", "lines")


def test_blank_lines_part_groups_only_if_the_partner_has_a_line_for_each():
    assert detect("ref.txt", GROUPS, "a car\ntwo trees\nthe bridge\n") == "blocks"
    assert detect("ref.txt", GROUPS) == detect("ref.txt", GROUPS, GROUPS.replace("\n\n", "\nx\n")) == "lines"
    assert detect("ref.txt", "a car\ntwo trees\n\nthe bridge\n", "a car\ntwo trees\n") == "lines"


def test_real_outputs_with_blank_lines_are_lines_and_real_groups_are_blocks():
    heads = [read_lines(path) for path in data_path("mt/wmt24.en-hi").iterdir() if path.suffix != ".tsv"]
    assert {detect_format("hyp.txt", head, heads) for head in heads} == {"lines"}
    folder = data_path("formats/blank-line-references")
    references, draft = read_lines(folder / "e2e.refs.txt"), read_lines(folder / "e2e.hyp.txt")
    assert detect_format("refs.txt", references, [draft]) == "blocks"
    assert detect_format("refs.txt", references[:100], [draft]) == "blocks"


@pytest.mark.parametrize(
    ("name", "text", "roles"),
    [
        ("a.jsonl", '{"src": "a b", "mt": "c d", "ref": "e f"}', "hypothesis reference source"),
        ("a.json", '[{"pred_text": "a b", "text": "c d"}, {"pred_te', "hypothesis reference"),
        ("a.csv", "Report\nhyp1,hyp2,ref\na b,c d,e f\n", "hypothesis reference"),
        ("a.tsv", "original\ttranslation\na b\t你好\n", "hypothesis source"),
        ("a.jsonl", '{"src": "a b", "hyp": null, "ref": "c d"}', "hypothesis reference source"),
        ("a.csv", "source,translation\na b,\nc d,\n", "hypothesis source"),
        ("a.csv", "id,hyp\na,\nb,\n", "hypothesis"),
        ("classes.csv", "prediction,label\n,dog\n", ""),
        ("nli.jsonl", '{"premise": "a b", "hypothesis": "", "label": 1}', ""),
        ("out.txt", "S-1\ta\nH-1\t-0.1\tb\n", "hypothesis source"),
        ("package.json", json.dumps({"name": "a b", "source": "x", "output": "a b"}, indent=1), ""),
        ("chat.jsonl", '{"messages": [{"role": "user", "content": "a b"}]}', ""),
        ("tuning.jsonl", '{"instruction": "a b", "input": "c d", "output": "e f"}', ""),
        ("nli.jsonl", '{"premise": "a b", "hypothesis": "c d", "label": 1}', ""),
        ("nli.jsonl", '{"premise": "a b", "hypothesis": "c d", "gold": "neutral"}', ""),
        ("train.jsonl", '{"translation": {"de": "a b", "en": "c d"}}', ""),
        ("train.json", '{"audio_filepath": "a.wav", "text": "a b"}', ""),
        ("edges.csv", "source,target\nNew York,San Jose\n", ""),
        ("classes.csv", "prediction,label\ncat,dog\n", ""),
        ("ledger.csv", "date,reference,text\n2020,A 17,office chairs\n", ""),
        ("hyp.txt", "a b\n", ""),
    ],
)
def test_only_a_draft_holds_sides(name, text, roles):
    assert held_roles(name, text.split("\n"), ReadOptions()) == set(roles.split())


def test_keys_in_the_settings_make_a_draft():
    options = ReadOptions(keys={"hypothesis": ("t.de",), "source": ("t.en",)})
    assert held_roles("a.jsonl", ['{"t": {"de": "a", "en": "b"}}'], options) == {"hypothesis", "source"}
