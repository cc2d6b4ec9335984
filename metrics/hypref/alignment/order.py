"""The order of a hypothesis's words against one reference: links, their permutation, its tree, the moves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import accumulate, repeat
from typing import Literal, NamedTuple

from hypref.alignment.batch_links import link_many
from hypref.alignment.links import Link, add_stem_links, link_words, permutation_of
from hypref.permutations.tree import Node, moved_blocks, permutation_tree
from hypref.segment import Batch, Segment
from hypref.text.rules import TokenRules
from hypref.text.stems import stemmer
from hypref.text.words import word_share

_Direction = Literal["earlier", "later", "elsewhere"]


class Move(NamedTuple):
    """A block that stands elsewhere in the reference. The ranges are token indexes."""

    block: Node
    hypothesis: range
    reference: range
    words: float  # linked words in it, without punctuation
    direction: _Direction  # where the reference has it


@dataclass
class LinkedOrder:
    """The links between a hypothesis's tokens and those of `references[reference]`."""

    reference: int
    hypothesis_length: int
    reference_length: int
    links: list[Link]
    tokens: Callable[[], Sequence[str]]  # the hypothesis's; only `moves` needs them

    def __post_init__(self) -> None:
        self.scores: dict[object, float] = {}  # by metric, once it has judged this order
        positions = [j for _, j in self.links]
        self.reordered = positions != sorted(positions)
        self.permutation = (
            permutation_of(self.links) if self.reordered else tuple(range(1, len(positions) + 1))
        )

    @cached_property
    def tree(self) -> Node | None:
        return permutation_tree(self.permutation)

    @cached_property
    def swaps(self) -> list[Node]:
        """The tree's nodes whose children are out of order."""
        nodes = [self.tree] if self.reordered and self.tree else []
        for node in nodes:
            if len(node.children) < node.end - node.start:  # or all are leaves
                nodes += [child for child in node.children if child.children]
        return [node for node in nodes if node.kind != "straight"]

    @property
    def move_count(self) -> int:
        """How many `moves` there are. Of an inverted node's children all but one move, whichever that is."""
        counts = [len(node.children) - 1 for node in self.swaps if node.kind == "inverted"]
        return sum(counts) if len(counts) == len(self.swaps) else len(self.moves)

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The blocks that stand elsewhere in the reference, the largest first."""
        if not self.reordered or self.tree is None:
            return ()
        tokens = self.tokens()
        words_before = [0.0, *accumulate(map(word_share, [tokens[i] for i, _ in self.links]))]
        reference_positions = sorted(j for _, j in self.links)

        def words(node: Node) -> float:
            return words_before[node.end] - words_before[node.start]

        def move(block: Node, parent: Node) -> Move:
            here = range(self.links[block.start][0], self.links[block.end - 1][0] + 1)
            first = block.low - 1
            there = range(reference_positions[first], reference_positions[first + block.width - 1] + 1)
            shift = (block.low - parent.low) - (block.start - parent.start)
            direction: _Direction = "later" if shift > 0 else "earlier" if shift else "elsewhere"
            return Move(block, here, there, words(block), direction)

        # Words decide which side is smaller; punctuation only breaks ties.
        blocks = moved_blocks(self.tree, lambda node: words(node) * 2 * len(self.links) + node.width)
        moves = [move(block, parent) for block, parent in blocks]
        return tuple(sorted(moves, key=lambda move: (-move.words, move.block.start)))


@cache
def linker(language: str | None) -> Callable[[Segment, TokenRules], list[LinkedOrder]]:
    """The function that links a segment's words, with stems of this language if one is given.

    There is one for each language, so that metrics share its result through `Segment.derive`.
    """
    return partial(_linked_orders, language)


def _linked_orders(language: str | None, segment: Segment, rules: TokenRules) -> list[LinkedOrder]:
    """An order for each reference that counts. Case is ignored: a word at the front gains a capital."""
    tokens, references = segment.tokens(rules)
    hypothesis = [token.lower() for token in tokens]
    orders = []
    for index, reference in zip(segment.counted(rules), references, strict=True):
        words = [token.lower() for token in reference]
        links = link_words(hypothesis, words)
        if language:
            links = add_stem_links(links, hypothesis, words, stemmer(language))
        orders.append(LinkedOrder(index, len(hypothesis), len(reference), links, tokens.copy))
    return orders


def link_batch(batch: Batch, rules: TokenRules) -> None:
    """Leaves with each segment what `linker(None)` would find for it, for its score and its moves alike."""
    link = linker(None)
    (hypotheses, *columns), vocabulary = batch.encoded_without_case(rules)

    def decode(text: str) -> list[str]:
        return [vocabulary[ord(code)] for code in text]

    tokens = [partial(decode, hypothesis) for hypothesis in hypotheses]
    orders = [
        map(
            LinkedOrder,
            repeat(index),
            map(len, hypotheses),
            map(len, own),
            link_many(hypotheses, own),
            tokens,
        )
        for index, own in enumerate(columns)
    ]
    for segment, *found in zip(batch.segments, *orders, strict=True):
        segment.remember(link, rules, found)
