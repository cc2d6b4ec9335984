"""Scores a segment from answers that a test makes up, so that formulas and wording need no model."""

from hypref.alignment.gaps import likeliest_gaps, linked_words
from hypref.alignment.meaning import link_by_meaning
from hypref.inference.queries import encode
from hypref.options import OPTION_PARSERS, build_options, merge
from hypref.scorer import Scorer, choose_setup
from hypref.segment import Segment
from hypref.text.words import WHOLE_WORDS
from hypref.validation import table


def scorer_for(metrics, sample="It was good", **options):
    parsed = build_options(table(OPTION_PARSERS)("", merge(options, {"metrics": metrics})))
    return Scorer(parsed, choose_setup(parsed, [sample], "1"))


def answered(scorer, hypothesis, references, answer, index=0, source=None, nearby=()):
    """`answer` takes a query. Without it, all are pending. `index` picks from the options' lists."""
    attached = {each.key: texts[index] for each, texts in scorer.attachments.items()}
    segment = Segment(hypothesis, references, attached, source=source, nearby=nearby)
    if answer:
        segment.answers = {query: encode(answer(query)) for query in scorer.queries(segment)}
    return segment


def corpus(scorer, segments):
    """The scores and the notices."""
    totals = scorer.statistics(segments).sum(axis=0).tolist()
    return scorer.corpus_scores(totals), scorer.notices(totals)


def inference(forward, backward):
    """Each is the probability of entailment and that of contradiction."""
    return lambda query: {"forward": forward, "backward": backward}


def neighbours(**meanings):
    """An encoder whose pieces are whole words. Two are near if they are equal, or have one meaning here."""

    def side(text, other):
        own, theirs = (
            [meanings.get(word, word) for word in WHOLE_WORDS.split(each.lower())] for each in (text, other)
        )
        return {
            "spans": [offset for span in WHOLE_WORDS.spans(text) for offset in span],
            "nearest": [theirs.index(word) if word in theirs else len(theirs) - 1 for word in own],
            "cosines": [0.9 if word in theirs else 0.45 for word in own],
            "blocks": [0],
        }

    def answer(query):
        draft, other, *rivals = query.texts
        texts = {"texts": [side(draft, other), side(other, draft)]}
        tokens = [WHOLE_WORDS.spans(text) for text in (draft, other)]
        meaning = link_by_meaning(texts, *tokens)
        words = [linked_words(text, tokens[at], meaning, at) for at, text in enumerate((draft, other))]
        gaps = [
            [[own[run][0].span[0], own[run][-1].span[1], 0.8] for run, *_ in likeliest_gaps(own)]
            for own in words
        ]
        is_related = any(word.match.mutual and word.match.likeness > 0.5 for word in words[0])
        cosines = [min(side(draft, each)["cosines"] + side(each, draft)["cosines"]) for each in rivals]
        return texts | {"cosine": 0.75 if is_related else 0.1, "gaps": gaps, "rivals": cosines}

    return answer


def reader(*stretches):
    """Answers with the first of these that the text has."""

    def answer(query):
        text = query.texts[1]
        found = next((each for each in stretches if each in text), None)
        return (
            {"start": (start := text.index(found)), "end": start + len(found), "probability": 0.9}
            if found
            else {}
        )

    return answer
