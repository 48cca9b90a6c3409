"""What the router is told of the active skills, and how it reads one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from msgspec import Struct

from engine.agents.brief import Passages
from engine.memory.occasion import Occasion
from engine.memory.skills.shelf import MAIN, Skill, skills
from engine.rules.approvals.drafts import redact
from engine.runs.turns import USE_SKILL
from engine.workspace.errors import EXPLAINED
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.fields import as_word
from vault.index.words import tokens

LISTED = 20
REGION_CHARS = 1900
SHORTEST_WORD = 4  # of a spaced script; shorter ones say nothing of the subject

Used = tuple[Passages, str]

_ABOUT = (
    "Read one of their skills by name, or with `file` one of its other files. They have approved "
    "each, so when one fits their message, read it and make its steps your method."
)


class Wanted(Struct):
    name: str
    file: str = ""


def usable(workspace: Workspace) -> list[Skill]:
    with suppress(*EXPLAINED):  # a folder that cannot be read must not cost the answer
        active = (skill for skill in skills(workspace) if skill.state == "active")
        return [skill for skill in active if not workspace.privacy.hides(skill.note)]
    return []


def listing(workspace: Workspace, occasion: Occasion) -> Passages:
    """Those nearest the message come first, and each has a share of what room is left."""
    said = _words(occasion.text)
    nearest = sorted(
        usable(workspace), key=lambda it: -len(said & _words(f"{it.name} {it.description}"))
    )[:LISTED]
    passages, room = [], REGION_CHARS
    for place, skill in enumerate(nearest):
        line = one_line(
            f"{skill.name}: {redact(skill.description)}", room // (len(nearest) - place)
        )
        passages.append(Passage("skills", line, skill.path))
        room -= len(line) + 1
    return tuple(passages)


def tools(
    workspace: Workspace,
) -> Iterator[tuple[str, str, type[Struct], Callable[[Wanted], Used]]]:
    """A name, a description, its arguments and its work. With no skills, there is no tool."""
    if usable(workspace):
        yield USE_SKILL, _ABOUT, Wanted, partial(_opened, workspace)


def _opened(workspace: Workspace, wanted: Wanted) -> Used:
    """What the model is given, and what the user is told. It is the very text that was accepted."""
    name, file = wanted.name, wanted.file.strip().removeprefix("./") or MAIN
    skill = next((it for it in usable(workspace) if as_word(it.name) == as_word(name)), None)
    if not skill:
        return (Passage("error", "No such skill is active."),), ""
    shown = [it for it in skill.files if not workspace.privacy.hides_file(f"{skill.folder}/{it}")]
    if file not in shown:
        return (Passage("error", f"Its files are {', '.join(shown)}."),), ""
    text = skill.files[file].decode("utf-8-sig", errors="replace")
    if file == MAIN and shown[1:]:
        text += f"\n\nIts other files, which you can read and cannot run: {', '.join(shown[1:])}"
    passage = Passage("skill", redact(text), f"{skill.folder}/{file}")
    return (passage,), tr("Used the skill {name}", name=skill.name)


def _words(text: str) -> set[str]:
    return {word for word in tokens(text) if len(word) >= SHORTEST_WORD or not word.isascii()}
