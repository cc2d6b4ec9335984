"""Where the public names come from. Importing this loads every metric."""

from hypref.accumulator import Accumulator
from hypref.alignment.edits import Edit
from hypref.alignment.order import Move
from hypref.api import LineScores, Scores, explain, score
from hypref.comparing import Comparison, compare, rank
from hypref.inference.queries import ModelError
from hypref.metrics.base import Score
from hypref.metrics.bertscore import BertScore, MatchedWord, WordMatches
from hypref.metrics.bleu import BleuScore, TokenMatch
from hypref.metrics.chrf import CharacterOverlap, ChrfScore
from hypref.metrics.cider import CiderWeights, WeightedNgram
from hypref.metrics.clip import ImageMatch
from hypref.metrics.comet import CometEstimates
from hypref.metrics.coverage import CoverageScore, SourceLinks
from hypref.metrics.entailment import EntailmentScore, MeaningVerdict
from hypref.metrics.learned.reasons import FeatureEffect, LearnedReasons, WordSupport
from hypref.metrics.lrscore import LrScore, SourceOrder
from hypref.metrics.meteor import MeteorAlignment, MeteorMatch, MeteorScore
from hypref.metrics.model_metric import ModelScore
from hypref.metrics.order import CorpusOrderScore, LineOrderScore, OrderScore, WordOrder
from hypref.metrics.perplexity import PerplexityScore, TokenLosses, WordLoss
from hypref.metrics.qa import QaScore, QuestionOutcome, QuestionOutcomes, ReaderAnswer
from hypref.metrics.ribes import ContextAlignment, RibesScore
from hypref.metrics.rouge import RougeOverlap, RougeScore
from hypref.metrics.spurts import StyleWords
from hypref.metrics.ter import Shift, ShiftedAlignment, TerScore
from hypref.metrics.wer import Alignment, WeightedWerScore, WerScore
from hypref.permutations.scores import Loss, pef_score, pet_score, tree_losses
from hypref.permutations.tree import Node, count_trees, permutation_tree
from hypref.scorer import Explanation
from hypref.significance.bootstrap import Estimate
from hypref.significance.ranks import PairTest, RankedScore, RankedSystem, Ranking
from hypref.text.rules import Token
from hypref.validation import OptionError
from hypref.version import __version__

__all__ = [
    "Accumulator",
    "Alignment",
    "BertScore",
    "BleuScore",
    "CharacterOverlap",
    "ChrfScore",
    "CiderWeights",
    "CometEstimates",
    "Comparison",
    "ContextAlignment",
    "CorpusOrderScore",
    "CoverageScore",
    "Edit",
    "EntailmentScore",
    "Estimate",
    "Explanation",
    "FeatureEffect",
    "ImageMatch",
    "LearnedReasons",
    "LineOrderScore",
    "LineScores",
    "Loss",
    "LrScore",
    "MatchedWord",
    "MeaningVerdict",
    "MeteorAlignment",
    "MeteorMatch",
    "MeteorScore",
    "ModelError",
    "ModelScore",
    "Move",
    "Node",
    "OptionError",
    "OrderScore",
    "PairTest",
    "PerplexityScore",
    "QaScore",
    "QuestionOutcome",
    "QuestionOutcomes",
    "RankedScore",
    "RankedSystem",
    "Ranking",
    "ReaderAnswer",
    "RibesScore",
    "RougeOverlap",
    "RougeScore",
    "Score",
    "Scores",
    "Shift",
    "ShiftedAlignment",
    "SourceLinks",
    "SourceOrder",
    "StyleWords",
    "TerScore",
    "Token",
    "TokenLosses",
    "TokenMatch",
    "WeightedNgram",
    "WeightedWerScore",
    "WerScore",
    "WordLoss",
    "WordMatches",
    "WordOrder",
    "WordSupport",
    "__version__",
    "compare",
    "count_trees",
    "explain",
    "pef_score",
    "permutation_tree",
    "pet_score",
    "rank",
    "score",
    "tree_losses",
]
