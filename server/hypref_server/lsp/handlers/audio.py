"""The request for a segment's audio."""

import asyncio
import base64
from functools import partial
from typing import Any

from lsprotocol import types

from hypref_server import Json
from hypref_server.errors import InputError
from hypref_server.files.audio import cut_clip
from hypref_server.lsp.server import HyprefServer
from hypref_server.steps import in_thread
from hypref_server.workspace.listening import find_audio

_NO_AUDIO = (
    "No audio was found. Put the recording beside this file under the same name, or list it in wav.scp."
)
_LINES_TO_TEXT = 2  # from a cue's number


async def audio(ls: HyprefServer, params: Any) -> Json:
    """`hypref/audio`: the segment at a position as a WAV file, or why there is none."""
    asked = ls.protocol.parse(params, types.TextDocumentPositionParams)
    below = (types.Position(asked.position.line + lines + 1, 0) for lines in range(_LINES_TO_TEXT))
    cursors = (ls.cursor(asked.text_document.uri, at, in_record=True) for at in (asked.position, *below))
    cursor = next(filter(None, cursors), None)
    if cursor is None:
        return {"problem": "There is no segment here."}
    if (locate := find_audio(cursor.draft.evaluation, cursor.segment)) is None:
        return {"problem": _NO_AUDIO}
    try:
        clip = locate()
        wave, seconds = await asyncio.wrap_future(in_thread(partial(cut_clip, clip)))
    except InputError as error:
        return {"problem": str(error)}
    start = max(0, clip.start)
    return {
        "name": clip.path.name,
        "start": start,
        "end": start + seconds,
        "wav": base64.b64encode(wave).decode(),
    }
