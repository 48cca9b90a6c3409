"""Embedding behind the console."""

from collections.abc import Callable
from functools import cache

from engine.memory import semantic
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.notes import Problem


class _InterruptedError(Exception):
    pass


def embed_until(
    workspace: Workspace, must_stop: Callable[[], bool], show: Callable[[str], object]
) -> list[Problem]:
    """Fetch the model if need be, and embed what is pending. `show` ends with an empty line."""
    shown = ""

    def say(words: str) -> None:
        nonlocal shown
        if words != shown:
            show(shown := words)

    def progress(done: int, total: int) -> None:
        if must_stop():
            raise _InterruptedError
        say(tr("embedding {share:.0%}", share=done / total))

    try:
        if name := semantic.missing_model(workspace):
            if not semantic.is_agreed(workspace):
                raise UserError(
                    tr("{name} has not been downloaded.", name=name),
                    hint=tr("`lifeos-tui index` asks whether to fetch it."),
                )
            say(tr("downloading"))
            if failure := _download_once(name):
                raise failure
        semantic.embed(workspace, progress)
    except _InterruptedError:
        pass
    except EXPLAINED as error:
        return [Problem(tr("Notes are found by their words alone"), " ".join(explain(error)))]
    finally:
        say("")
    return []


@cache
def _download_once(name: str) -> UserError | None:
    """Offline, it would otherwise be tried again at every change to the vault."""
    try:
        semantic.download(name)
    except UserError as error:
        return error
    return None
