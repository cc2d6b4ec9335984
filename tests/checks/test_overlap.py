import random
from itertools import pairwise

import regex

from hypref.text.words import UNSPACED, is_unspaced
from hypref_server.checks.slips.overlap import CHARACTERS_A_LINE, REACH, measure_likeness, pair_likeness

PIECES = [*"aabÄä12 ,\n港口のก😀", "house", "HOUSES", "item0", "शब्द", "  "]


def features(text):
    text = text[:CHARACTERS_A_LINE].lower()
    words = regex.findall(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", text)
    stems = {regex.match(r".{1,5}[0-9]*", word)[0] for word in words}
    return stems | {pair for pair in pairwise(text) if all(map(is_unspaced, pair))}


def likeness(one, other):
    one, other = features(one), features(other)
    return 200 * len(one & other) // (len(one) + len(other) + 2)


def lines(rng, count):
    return ["".join(rng.choices(PIECES, k=rng.choice([0, 1, 5, 20, 400]))) for _ in range(count)]


def test_the_kernels_equal_the_plain_definition():
    rng = random.Random(0)
    for _ in range(60):
        count, before, after = rng.randint(1, 10), rng.randint(0, REACH), rng.randint(0, REACH)
        own, others = lines(rng, count), lines(rng, before + count + after)
        padded = [""] * (REACH - before) + others + [""] * (REACH - after)
        assert measure_likeness(own, others, before).tolist() == [
            [likeness(text, other) for other in padded[index : index + 2 * REACH + 1]]
            for index, text in enumerate(own)
        ]
        assert pair_likeness(own, others[:count]).tolist() == list(map(likeness, own, others))
