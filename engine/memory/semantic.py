"""Search by meaning: which model, fetching it, and keeping the notes embedded.

Without the extra `semantic` every function here does nothing, and imports nothing heavy.
"""

import os
import re
import sqlite3
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.folders import data_folder, made_private
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.index.ranking import Nearness
from vault.index.refresh import Progress
from vault.notes import Note, Problem

if TYPE_CHECKING:
    from vault.index.vectors import Embedder, Space

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
OFF = "none"
TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # the first that is there

_REPOSITORY = re.compile(r"\w[\w-]*/\w[\w.-]*")
_spaces: dict[Path, "Space"] = {}


def model_name(workspace: Workspace) -> str | None:
    """The model to use, whether or not it has been fetched."""
    chosen = os.environ.get("LIFEOS_EMBEDDINGS") or workspace.settings.embeddings
    if chosen == OFF:
        return None
    # Too slow for the recall hook.
    from engine.workspace.installation import has_extra, require_extra

    if chosen:
        require_extra("semantic")
    return chosen or (DEFAULT_MODEL if has_extra("semantic") else None)


def missing_model(workspace: Workspace) -> str | None:
    """The model that is wanted and has yet to be downloaded."""
    name = model_name(workspace)
    return name if name and _REPOSITORY.fullmatch(name) and not _weights(name) else None


def is_agreed(workspace: Workspace) -> bool:
    """To name a model is to agree to fetch it. Nobody has chosen the default."""
    return bool(os.environ.get("LIFEOS_EMBEDDINGS") or workspace.settings.embeddings)


def download(name: str) -> None:
    import httpx2
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, RemoteEntryNotFoundError
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    def fetched(file: str) -> bool:
        try:
            return bool(hf_hub_download(name, file, local_dir=made_private(_folder(name))))
        except RemoteEntryNotFoundError:
            return False

    disable_progress_bars()
    try:
        # The weights come last, since having them is what counts as having the model.
        if fetched(TOKENIZER) and any(map(fetched, WEIGHTS)):
            return
        reason = _lacking()
    except (httpx2.HTTPError, EntryNotFoundError, OSError, ValueError) as error:
        reason = one_line(str(error), 200)
    raise UserError(
        tr("{repository} could not be downloaded: {reason}", repository=name, reason=reason),
        hint=_hint(),
    )


def embedder(workspace: Workspace) -> "Embedder | None":
    """The model, if it is on this machine. Nothing is downloaded."""
    name = model_name(workspace)
    return _loaded(name, _folder(name)) if name and not missing_model(workspace) else None


def pending(workspace: Workspace) -> dict[int, str]:
    """The indexed notes that have yet to be embedded, by their ids. The newest come first."""
    if not model_name(workspace) or missing_model(workspace):
        return {}
    sql = """SELECT id, path FROM files WHERE title NOT NULL
             AND id NOT IN (SELECT file FROM embedded WHERE mark = ?) ORDER BY modified DESC"""
    return workspace.index.using(lambda db: dict(db.execute(sql, (_mark(workspace),))))


def embed(workspace: Workspace, progress: Progress) -> int:
    """Embed what is pending, and say how many notes that was. `progress` may raise to stop it."""
    if not ((notes := pending(workspace)) and (model := embedder(workspace))):
        return 0
    from vault.index.vectors import fill

    def public(path: str) -> Note | None:
        note = workspace.tree.note(path)
        return None if note and workspace.privacy.is_private(note) else note

    workspace.index.using(lambda db: fill(db, model, _mark(workspace), notes, public, progress))
    return len(notes)


def nearness(workspace: Workspace, db: sqlite3.Connection, text: str) -> Nearness | None:
    if not (text.strip() and (model := embedder(workspace))):
        return None
    from vault.index.vectors import Cosines, Space

    space = Space.read(db, _mark(workspace), _spaces.get(workspace.cache))
    _spaces[workspace.cache] = space
    return Cosines(space, lambda: model(text)) if space.places else None


def _mark(workspace: Workspace) -> str:
    """When either of these changes, every note is looked at again."""
    return repr((model_name(workspace), workspace.privacy.globs))


def _folder(name: str) -> Path:
    is_remote = _REPOSITORY.fullmatch(name)
    return data_folder() / "embeddings" / name if is_remote else Path(name).expanduser()


def _weights(name: str) -> Path | None:
    return next(filter(Path.is_file, (_folder(name) / each for each in WEIGHTS)), None)


@lru_cache(maxsize=1)
def _loaded(name: str, folder: Path) -> "Embedder":
    from engine.memory.embedder import Onnx

    reason = _lacking()
    if weights := _weights(name):
        try:
            return Onnx(name, weights, folder / TOKENIZER)
        except Exception as error:  # onnxruntime's errors have no other base in common
            reason = one_line(str(error), 200)
    raise UserError(
        tr("The model in {folder} cannot be used: {reason}", folder=folder, reason=reason),
        hint=_hint(),
    )


def _lacking() -> str:
    return tr("it needs tokenizer.json and onnx/model.onnx.")


def _hint() -> str:
    return tr('Check the setting `embeddings`, or set it to "none" to search by words alone.')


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
        if name := missing_model(workspace):
            if not is_agreed(workspace):
                raise UserError(
                    tr("{name} has not been downloaded.", name=name),
                    hint=tr("`lifeos-tui index` asks whether to fetch it."),
                )
            say(tr("downloading"))
            if failure := _download_once(name):
                raise failure
        embed(workspace, progress)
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
        download(name)
    except UserError as error:
        return error
    return None
