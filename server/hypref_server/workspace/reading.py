"""From an open hypothesis's files to its evaluation, in steps, and whether that can be done at once."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from hypref_server.engine.effective_settings import setup_for
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import read_sides
from hypref_server.engine.reading_plan import Plan, is_resegmented, plan_reading
from hypref_server.errors import InputError, KeyChoiceError, PlacedError
from hypref_server.files.disk import Disk, head_of
from hypref_server.files.document import Document, Place
from hypref_server.files.reading import declared_encoding, is_legacy_encoded
from hypref_server.formats import traits_of
from hypref_server.formats.key_names import listed
from hypref_server.project.pairing.pair import Pair, formats_of
from hypref_server.project.settings.schema import Settings
from hypref_server.steps import Steps, as_steps

# So many characters take some 50 ms: to parse, and to cut anew.
_PARSED_AT_ONCE, _CUT_AT_ONCE = 300_000, 30_000


def is_slow_to_read(pair: Pair, settings: Settings, disk: Disk) -> bool:
    """Whether requests would wait noticeably for a pair to be read. Plain lines take no parse."""
    sizes = {path: disk.size(path) for path in _paths(pair)}
    if sum(sizes.values()) <= _CUT_AT_ONCE:
        return False
    formats = formats_of(pair, disk.head)
    parsed = sum(size for path, size in sizes.items() if not traits_of(formats[path]).plain)
    return parsed > _PARSED_AT_ONCE or is_resegmented(pair, formats, settings)


def load_plan(pair: Pair, settings: Settings, load: Callable[[Path], Document]) -> Steps[Plan]:
    """Plans the reading of a pair, with a pause after each file that it loads."""
    for path in _paths(pair):
        with suppress(InputError):  # the plan says what becomes of that
            load(path)
        yield
    return plan_reading(pair, settings, load, live=True)


def _paths(pair: Pair) -> list[Path]:
    return list(filter(None, (pair.hypothesis, *pair.references, pair.source, *pair.peers)))


def evaluation_for(
    earlier: Evaluation | None, plan: Plan, settings: Settings, rearranged: bool
) -> Steps[Evaluation]:
    """The evaluation for a plan: the earlier one if it still serves, or if a file is half typed."""
    serving = None
    if earlier:
        sides = earlier.sides
        if sides.half_typed and {side.path for side in sides} == plan.documents.keys():
            return earlier
        is_alike = sides.plan == plan and earlier.settings.scoring == settings.scoring
        if is_alike and not sides.reshaped and earlier.scorer.setup == setup_for(sides, settings):
            if not (rearranged and sides.may_be_joined_anew):
                return earlier
            serving = earlier
    sides = yield from as_steps(partial(read_sides, plan))
    if serving and sides.joins == serving.sides.joins:
        return serving
    return (yield from as_steps(partial(Evaluation, sides, settings, live=True)))


def refuse_misdecoded(plan: Plan) -> None:
    """Refuses a file that the editor has opened as UTF-8, with U+FFFD for the bytes that are not."""
    for path, document in plan.documents.items():
        lost = next((number for number, line in enumerate(document.lines) if "\ufffd" in line), None)
        if lost is not None and is_legacy_encoded(path):
            encoding = declared_encoding("\n".join(head_of(document))) or "its own encoding"
            cause = (
                "the file is not UTF-8, and the editor has lost letters in opening it. Do not save it: "
                f"reopen it with {encoding} (in VS Code, Change File Encoding)."
            )
            raise PlacedError(path, cause, Place(lost, document.lines[lost].index("\ufffd")))


def ask_for_reference(evaluation: Evaluation) -> None:
    """Asks for a key if a draft has no partner: it may hold its reference under an unknown name."""
    sides = evaluation.sides
    others = sides.hypothesis.reading.keys.unexplained
    if others and not (sides.references or sides.source or evaluation.scorer.metrics):
        advice = f"If {listed(others)} holds it, say so with `keys.references`."
        raise KeyChoiceError(f"{sides.hypothesis.path} has no reference. {advice}", "references", others)
