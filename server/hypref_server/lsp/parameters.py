"""Reading the plain JSON that our own methods and commands are called with."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from hypref_server.errors import InputError
from hypref_server.files.writing import ReplaceError
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.server import HyprefServer


def field(params: Any, name: str) -> Any:
    if not isinstance(params, dict) or name not in params:
        raise JsonRpcInvalidParams(f"Invalid parameters: `{name}` is missing")
    return params[name]


def string(params: Any, name: str) -> str:
    value = field(params, name)
    if not isinstance(value, str):
        raise JsonRpcInvalidParams(f"Invalid parameters: `{name}` must be a string")
    return value


def optional_string(params: Any, name: str) -> str | None:
    return None if isinstance(params, dict) and params.get(name) is None else string(params, name)


def path_in(identifier: Any) -> Path | None:
    return path_of(string(identifier, "uri"))


def as_command(handler: Callable[[HyprefServer, Any], Any]) -> Callable[..., Any]:
    """A command takes one object. What the user can put right fails with a message for them."""

    # Not a coroutine, or an edit that follows the command could overtake it.
    def command(ls: HyprefServer, *arguments: Any) -> Any:
        try:
            return handler(ls, arguments[0] if arguments else None)
        except ReplaceError as error:
            raise JsonRpcException(
                error.reason, types.LSPErrorCodes.RequestFailed, {"canForce": True}
            ) from error
        except InputError as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from error
        finally:
            ls.worker.wake()

    return command
