"""The pieces of a SentencePiece model, as sacreBLEU's `flores101` and `flores200` tokenisers give them."""

from functools import lru_cache
from hashlib import sha256
from importlib import import_module, invalidate_caches

from hypref.shell import pip_command
from hypref.text.rewrites import converting
from hypref.text.tokenizers import Tokenizer
from hypref.validation import OptionError

_LARGEST_MODEL = 1 << 27  # bytes; FLORES-200's has 5 million


def load_sentencepiece(path: str) -> tuple[str, Tokenizer]:
    """A name for signatures, which is the same for every copy of a model's file, and its tokeniser."""
    try:
        with open(path, "rb") as file:
            model = file.read(_LARGEST_MODEL)
    except OSError as error:
        raise OptionError(f"bleu.model: cannot read {path}: {str(error.strerror).lower()}") from error
    try:
        return _load(model)
    except (RuntimeError, OSError) as error:
        raise OptionError(f"bleu.model: {path} is no SentencePiece model") from error


@lru_cache(maxsize=2)
def _load(model: bytes) -> tuple[str, Tokenizer]:
    invalidate_caches()  # a running server has to notice that it was installed
    try:
        processor = import_module("sentencepiece").SentencePieceProcessor()
    except ImportError as error:
        raise OptionError(
            f"bleu.model needs SentencePiece, which is not installed; run: {pip_command()} sentencepiece"
        ) from error
    processor.LoadFromSerializedProto(model)

    def in_pieces(text: str) -> str:
        return " ".join(processor.EncodeAsPieces(text.encode(errors="replace").decode()))

    return f"spm[{sha256(model).hexdigest()[:12]}]", Tokenizer(str.split, (converting(in_pieces),))
