"""A made-up test set, and systems that get known shares of its words wrong."""

import random

WORDS = "ferry harbour noon coat garden tea tour north gate bridge river market bread lamp stone field"


def sentences(count, seed):
    draw = random.Random(seed)
    return [" ".join(draw.choices(WORDS.split(), k=draw.randint(6, 12))) for _ in range(count)]


def spoilt(lines, share, seed=0):
    """The lines with this share of their words wrong."""
    draw = random.Random(seed)
    return [" ".join("xyz" if draw.random() < share else word for word in line.split()) for line in lines]


REFERENCE = sentences(60, 1)
DOMAINS = ["canary"] + ["news"] * 29 + ["chat"] * 30
OUTPUTS = {
    "best": spoilt(REFERENCE, 0.05),
    "middle": spoilt(REFERENCE, 0.3, 1),
    "alike": spoilt(REFERENCE, 0.3, 2),
    "worst": spoilt(REFERENCE, 0.7),
}
