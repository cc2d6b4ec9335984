"""Word order by five classic distances between permutations."""

from hypref.alignment.links import permutation_of
from hypref.alignment.order import LinkedOrder
from hypref.metrics.order import LineOrderScore, OrderMetric, OrderWording, WordOrder
from hypref.permutations import flat
from hypref.text.excerpts import plural, quote


class Kendall(OrderMetric):
    name = "kendall"
    label = "Kendall"

    def _order_score(self, order: LinkedOrder) -> float:
        return flat.kendall(order.permutation)


class Spearman(OrderMetric):
    name = "spearman"
    label = "Spearman"

    def _order_score(self, order: LinkedOrder) -> float:
        return flat.spearman(order.permutation)


class Hamming(OrderMetric):
    name = "hamming"
    label = "Hamming"

    def _order_score(self, order: LinkedOrder) -> float:
        return flat.hamming(order.permutation)


class Ulam(OrderMetric):
    name = "ulam"
    label = "Ulam"

    def _order_score(self, order: LinkedOrder) -> float:
        return flat.ulam(order.permutation)


class Fuzzy(OrderMetric):
    name = "fuzzy"
    label = "Fuzzy"

    def _order_score(self, order: LinkedOrder) -> float:
        return flat.fuzzy(order.permutation)


class KendallWording(OrderWording, of=Kendall):
    def _describe_order(self, score: LineOrderScore, detail: WordOrder) -> str:
        pairs = flat.pair_count(len(score.permutation))
        reversed_pairs = pairs - flat.rising_pairs(score.permutation)
        return f"{reversed_pairs} of {plural(pairs, 'word pair')} the wrong way round"

    def _describe_link(self, detail: WordOrder, place: int) -> str:
        i, j = detail.links[place]
        crossed = sum((other_i < i) != (other_j < j) for other_i, other_j in detail.links)
        return f"on the wrong side of {plural(crossed, 'word')}" if crossed else "in order"


class SpearmanWording(OrderWording, of=Spearman):
    def _describe_order(self, score: LineOrderScore, detail: WordOrder) -> str:
        distances = list(map(abs, flat.displacements(score.permutation)))
        if not (farthest := max(distances)):
            return "every linked word at its rank"
        word = _word(detail, distances.index(farthest))
        return f"distances count squared; the farthest is {word}, {plural(farthest, 'place')} off"

    def _describe_link(self, detail: WordOrder, place: int) -> str:
        shift = _rank(detail, place) - place - 1
        way = "early" if shift > 0 else "late"
        return f"{plural(abs(shift), 'place')} too {way}" if shift else "at its rank"


class HammingWording(OrderWording, of=Hamming):
    def _describe_order(self, score: LineOrderScore, detail: WordOrder) -> str:
        kept = flat.displacements(score.permutation).count(0)
        return f"{kept} of {len(score.permutation)} linked words at exactly their rank"

    def _describe_link(self, detail: WordOrder, place: int) -> str:
        rank = _rank(detail, place)
        return "at its rank" if rank == place + 1 else f"rank {place + 1} here, {rank} in the reference"


class UlamWording(OrderWording, of=Ulam):
    def _describe_order(self, score: LineOrderScore, detail: WordOrder) -> str:
        size = len(score.permutation)
        moving = size - flat.longest_rising(score.permutation)
        return (
            f"moving {moving} of {size} linked words restores the order" if moving else "no word has to move"
        )

    def _describe_link(self, detail: WordOrder, place: int) -> str:
        i, j = detail.links[place]
        compatible = [other_j for other_i, other_j in detail.links if (other_i < i) == (other_j < j)]
        longest = flat.longest_rising([other_j for _, other_j in detail.links])
        return "can stay" if flat.longest_rising(compatible) == longest else "has to move"


class FuzzyWording(OrderWording, of=Fuzzy):
    def _describe_order(self, score: LineOrderScore, detail: WordOrder) -> str:
        jumps = flat.jumps(score.permutation)
        return (
            f"{jumps + 1} chunks, so a reader jumps {plural(jumps, 'time')}"
            if jumps
            else "one unbroken chunk"
        )

    def _describe_link(self, detail: WordOrder, place: int) -> str:
        if place and _rank(detail, place) == _rank(detail, place - 1) + 1:
            return "continues its chunk"
        return f"starts a chunk, after a jump from {_word(detail, place - 1)}" if place else "starts a chunk"


def _rank(detail: WordOrder, place: int) -> int:
    return permutation_of(list(detail.links))[place]


def _word(detail: WordOrder, place: int) -> str:
    return quote(detail.hypothesis_tokens[detail.links[place][0]].text)
