"""Reading the notes and files that a message names, to send them whole."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from engine.cabinet.chat.mentions import Mention, mentions
from engine.cabinet.deliberation.vault_tools import VaultTools
from engine.memory.continuity.turns import shareable
from engine.runs.events import ToolUsed
from engine.runs.requests import Ask
from engine.runs.turns import ATTACH
from engine.workspace import pdf
from engine.workspace.errors import EXPLAINED, UsageError
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.provenance import words_in
from engine.workspace.searching import catch_up
from engine.workspace.text import series, tr
from vault.comments import uncommented
from vault.errors import VaultError
from vault.links import resolve
from vault.notes import parse_note
from vault.tree import is_note

ATTACHED = "attached"
MAX_CHARS = 400_000  # of one message's attachments together
MAX_IMAGE_BYTES = 3_500_000  # under the providers' 5 MB, once it is encoded
MAX_FILES = 20
KEPT_FOR = 3  # later turns

IMAGES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
_SURELY_A_FILE = (".md", ".txt", ".pdf", ".csv", *IMAGES)


class Attachments:
    def __init__(self, tools: VaultTools, ask: Ask) -> None:
        self._tools, self._workspace, self._ask = tools, tools.workspace, ask
        self._warnings: list[str] = []

    def read(self) -> tuple[tuple[Passage, ...], list[ToolUsed]]:
        """What the last few messages attached is sent again, for a follow-up question."""
        ask, step = self._ask, self._tools.step
        named = mentions(f"{ask.text}\n{ask.context}") if ask.is_own else []
        if named:
            catch_up(self._workspace)
        places = list(dict.fromkeys(filter(None, map(self._place, named))))
        if len(places) > MAX_FILES:
            words = tr("A message can attach {n} files.", n=MAX_FILES)
            raise UsageError(words, hint=tr("Send the part that matters."))
        own = {place: it for place in places if (it := self._passage(place))}
        if (size := sum(len(it.text) for it in own.values())) > MAX_CHARS:
            words = tr(
                "{path} comes to {n:,} characters, and the limit is {limit:,}.",
                path=series(own),
                n=size,
                limit=MAX_CHARS,
            )
            raise UsageError(words, hint=tr("Send the part that matters."))
        passages = (*self._earlier(places), *own.values())
        used = ToolUsed(
            step=step,
            tool=ATTACH,
            told=tr("Attached {notes}", notes=series(own)) if own else "",
            paths=tuple(it.source for it in passages if it.source),
            files=tuple(own),
        )
        warnings = (ToolUsed(step=step, tool=ATTACH, told=it, failed=True) for it in self._warnings)
        return passages, [*warnings, *[used] * bool(passages)]

    def _earlier(self, own: list[str]) -> Iterator[Passage]:
        turns = shareable(self._workspace, self._ask.history[-KEPT_FOR:])
        for place in dict.fromkeys(it for turn in turns for it in turn.files if it not in own):
            try:
                yield from filter(None, [self._passage(place)])
            except EXPLAINED as error:
                self._warnings.append(str(error))

    def _place(self, mention: Mention) -> str | None:
        """From the vault's root if it is in the vault, and otherwise from the disk's."""
        name, tree, index = mention.name, self._workspace.tree, self._workspace.index
        outside = (
            Path(self._ask.files[name]) if name in self._ask.files and not mention.is_link else None
        )
        found = [name, f"{name}.md"] if not name.startswith(("/", "~")) else []
        if mention.is_link or "." in name:  # "@anna" is more likely a person than her note
            found += filter(None, [resolve(name, "", index.named, index.aliased)])
        for path in found:
            try:
                if tree.locate(path).is_file() and "/." not in f"/{tree.target(path)}":
                    return tree.target(path)
            except VaultError:
                continue
        if outside and outside.is_file():
            real = outside.resolve()
            return str(real.relative_to(tree.root) if real.is_relative_to(tree.root) else real)
        missing = tr("{path} was not attached: there is no such file.", path=name)
        if outside and name.lower().endswith(_SURELY_A_FILE):
            raise UsageError(missing, hint=tr("Check its path."))
        if mention.is_link or name.lower().endswith(_SURELY_A_FILE):
            self._warnings.append(missing)
        return None

    def _passage(self, place: str) -> Passage | None:
        workspace, privacy = self._workspace, self._workspace.privacy
        file, is_inside = workspace.tree.root / place, not place.startswith("/")
        kind = IMAGES.get(file.suffix.lower())
        limit = MAX_IMAGE_BYTES if kind else pdf.MAX_BYTES
        if file.stat().st_size > limit:
            words = tr(
                "{path} is over the limit of {limit} MB.", path=place, limit=f"{limit / 1e6:g}"
            )
            raise UsageError(words, hint=tr("Send the part that matters."))
        data = file.read_bytes()
        note = parse_note(
            place if is_inside else file.name, b"" if kind or pdf.is_pdf(data) else data
        )
        if note.problem and not note.bad_frontmatter:
            words = tr("{path} is not UTF-8 text.", path=place)
            raise UsageError(
                words, hint=tr("Attach text, a PDF, or a PNG, JPEG, GIF or WebP image.")
            )
        if (is_inside and privacy.hides_path(place)) or privacy.hides(note):
            self._warnings.append(
                tr("{path} is private, so it is not sent to a model.", path=place)
            )
            return None
        passage = Passage(ATTACHED, f"{place}\n{uncommented(note.text)}")
        if is_inside and is_note(place):
            passage = replace(passage, source=place)
        elif is_inside:  # the gate can vouch only for a note
            workspace.provenance.shown(words_in(self._tools.recorder.run.id), [place], always=True)
        if kind:
            return replace(
                passage,
                image=f"data:image/{kind};base64,{b64encode(data).decode()}",
                essential=True,
            )
        if pdf.is_pdf(data):
            found = pdf.read_pdf(data, place)
            self._warnings += filter(None, [warning := found.warning(place)])
            return replace(passage, text=f"{place}\n{warning}\n{found.text}")
        return passage
