"""The passages that are in a session's context: a line for each, of its digest and its note."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from engine.workspace.folders import cache_folder, made_private
from engine.workspace.guards.prompt import Passage
from vault.history import digest


def for_the_first_time(session: str, passages: Sequence[Passage]) -> list[Passage]:
    """What a hook adds stays in the agent's context, and is paid for with every later prompt."""
    known = _read(session)
    fresh = {mark: it for it in passages if (mark := digest(it.text.encode())) not in known}
    with suppress(OSError):  # telling one twice is better than not at all
        made_private(_file(session).parent)
        with _file(session).open("a", encoding="utf-8") as file:
            file.writelines(f"{mark} {it.source}\n" for mark, it in fresh.items())
    return list(fresh.values())


def notes(session: str) -> set[str]:
    return set(filter(None, _read(session).values()))


def forget(session: str) -> None:
    """Its context is new or gone, so any passage may be told again."""
    _file(session).unlink(missing_ok=True)


def _read(session: str) -> dict[str, str]:
    try:
        lines = _file(session).read_text(encoding="utf-8", errors="replace").split("\n")
    except OSError:
        return {}
    return dict(line.partition(" ")[::2] for line in lines)


def _file(session: str) -> Path:
    return cache_folder() / "told" / digest(session.encode(errors="replace"))
