"""Making, correcting and retiring cards. Each is one change, which `undo` takes back whole."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import PurePosixPath

from engine.memory.statements import content, same_subject, subject
from engine.rules import ledger
from engine.rules.approvals.approval import Approval
from engine.rules.approvals.edits import SupersedeCard
from engine.rules.approvals.queue import Approvals
from engine.workspace.errors import UsageError
from engine.workspace.guards.secrets import mask
from engine.workspace.text import one_line, paragraphs, printable, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.cards import (
    AVOID,
    BROKE,
    CAUSE,
    PITFALL,
    Card,
    cards,
    in_force,
    list_in,
    set_bare,
    supersede,
    unlist_from,
)
from vault.document import Document
from vault.errors import ChangedError
from vault.fields import as_word
from vault.gist import RESTATED, share, terms
from vault.markdown import literal, slug
from vault.writer import Writer

SAME_SUBJECT = 0.5  # of a card's terms, for a new statement to be its replacement
BARE = 3  # words, of a correction such as "Dr Lee" that names no subject of its own


def contradicted(live: Sequence[Card], wrong: str, right: str) -> Card | None:
    """The one card that `wrong` states. Where two could be meant, neither is."""
    was, now = terms(wrong), terms(right)

    def is_meant(card: frozenset[str]) -> bool:
        if not was:
            return share(card, now) >= SAME_SUBJECT
        # An answer may repeat a true card and be wrong about something else.
        return was <= card or (share(card, was) >= RESTATED and bool(card & now))

    others = (card for card in live if terms(card.text) != now)
    return _nearest((card for card in others if is_meant(terms(card.text))), now)


def _nearest(cards: Iterable[Card], to: frozenset[str]) -> Card | None:
    scored = [(len(terms(card.text) & to), card) for card in cards]
    best = [card for score, card in scored if score == max(score for score, _ in scored)]
    return best[0] if len(best) == 1 else None


def is_surely_meant(card: Card, wrong: str, right: str) -> bool:
    """My brother's birthday is very like my sister's, and is no correction of it."""
    return same_subject(card.text, right) or bool(
        wrong and not subject(right) and len(content(right)) <= BARE
    )


def hits(workspace: Workspace, cards: Iterable[Card]) -> dict[str, int]:
    """By path: the times that it was said, and the runs that looked it up.

    The second is read from the ledger. Kept in the card, it would make every answer a change to
    undo and to sync, and would pass for the owner repeating a correction, which proposes an anchor.
    """
    turns = ledger.entries(workspace, "turn")
    recalled = Counter(path for it in turns for path in _looked_up(it))
    return {card.path: card.hits + recalled[card.path] for card in cards}


def _looked_up(turn: ledger.LedgerEntry) -> Iterable[str]:
    paths: list[str] = turn.data.get("envelope", {}).get("tools", [])
    return paths


MAX_CHARS = 1000
HOOK_CHARS = 150


@dataclass(frozen=True, slots=True)
class Kept:
    path: str
    text: str
    hits: int  # over one, if it was known already
    superseded: Card | None = None
    doubted: Card | None = None  # one that it may replace, which the user is asked

    @property
    def words(self) -> str:
        if self.superseded:
            return tr("Corrected: “{old}” is now “{new}”.", old=self.superseded.text, new=self.text)
        if self.doubted:
            asked = tr(
                "If it replaces “{old}”, accept that in the approvals.", old=self.doubted.text
            )
            return f"{tr('Remembered: {text}', text=self.text.rstrip('.。'))}. {asked}"
        if self.hits > 1:
            return tr("Known already, and now said {n} times: {text}", n=self.hits, text=self.text)
        return tr("Remembered: {text}", text=self.text)


def remember(workspace: Workspace, text: str) -> Kept:
    """`text` must be the owner's own words."""
    text = _checked(text)
    with workspace.all_or_nothing(tr("Remember: {text}", text=one_line(text, 40))) as writer:
        return _keep(workspace, writer, text, {"type": "user", **_here(workspace)}, literal(text))


def correct(workspace: Workspace, wrong: str, right_or_reason: str, *, about: str = "") -> Kept:
    """Make a pitfall card, which supersedes the card that `wrong` states, if there is one.

    `wrong` may be a model's answer, or empty. It only finds that card, and is never stored.
    The other two must be the owner's words; `about` is the question that was answered wrongly.
    """
    old = contradicted(in_force(workspace.layout), wrong, right_or_reason)
    if not old or is_surely_meant(old, wrong, right_or_reason):
        return replace(workspace, old, right_or_reason, about)
    kept = replace(workspace, None, right_or_reason, about)
    Approvals(workspace).propose(
        tr("Retire: {text}", text=old.text),
        [SupersedeCard(old.path, PurePosixPath(kept.path).stem)],
        source="router",
        why=tr("Accept only if “{new}” takes its place. Until then both hold.", new=kept.text),
    )
    return Kept(kept.path, kept.text, kept.hits, doubted=old)


def replace(
    workspace: Workspace,
    old: Card | None,
    right: str,
    about: str = "",
    within: Writer | None = None,
) -> Kept:
    """The new card does not quote the old one, or the mistake would be recalled along with it."""
    right = _checked(right)
    if old and _is(old, right):
        raise UsageError(tr("The card says that already."), hint=tr("Type what is true instead."))
    fields: dict[str, object] = {"type": PITFALL, "category": "memory" if old else "dialogue"}
    fields |= {"about": one_line(mask(about), HOOK_CHARS) or None}
    fields |= {"last_hit": workspace.today(), "hit_count": 1}
    fields |= workspace.privacy.marks([old.note]) if old else _here(workspace)
    body = paragraphs(
        BROKE + (tr("An earlier card was wrong.") if old else tr("An answer was wrong.")),
        CAUSE + tr("Not recorded."),
        AVOID + literal(right),
    )
    label = tr("Correct: {text}", text=one_line(right, 40))
    with nullcontext(within) if within else workspace.all_or_nothing(label) as writer:
        kept = _keep(workspace, writer, right, fields, body)
        if old:
            supersede(writer, workspace.layout, old.path, PurePosixPath(kept.path).stem)
    return Kept(kept.path, kept.text, kept.hits, old)


class CorrectCard(Approval, frozen=True, tag="correct-card"):
    text: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        return replace(workspace, self._card(workspace), self.text, within=writer).path

    def diff(self, workspace: Workspace) -> str:
        return f"-{self._card(workspace).text}\n+{_checked(self.text)}"

    def _card(self, workspace: Workspace) -> Card:
        for card in in_force(workspace.layout):
            if card.path == self.path:
                return card
        raise ChangedError(self.path)


def retire(workspace: Workspace, card: Card) -> str:
    """Returns what happened, in a sentence. The note stays, marked as superseded."""
    with workspace.all_or_nothing(tr("Retire: {text}", text=one_line(card.text, 40))) as writer:
        supersede(writer, workspace.layout, card.path, None)
    return tr("Retired: {text}", text=card.text)


def named(workspace: Workspace, name: str) -> Card:
    """A card in force, by its name, its path, or a part that only one name has."""
    live = in_force(workspace.layout)
    found = [card for card in live if name in (card.name, card.path)]
    found = found or [card for card in live if as_word(name) and as_word(name) in card.name]
    if len(found) != 1:
        raise UsageError(
            tr("{name!r} does not name one card.", name=name), hint=tr("See `lifeos-tui cards`.")
        )
    return found[0]


def _here(workspace: Workspace) -> dict[str, object]:
    return {"locality": workspace.locality or None}


def _checked(text: str) -> str:
    text = one_line(printable(text))
    if not as_word(text):
        raise UsageError(tr("There is nothing to remember."), hint=tr("Say it in a sentence."))
    if len(text) > MAX_CHARS:
        raise UsageError(
            tr("A card holds at most {limit} characters.", limit=f"{MAX_CHARS:,}"),
            hint=tr("Keep one fact to a card, and put longer text in a note."),
        )
    # A card's words become its file name, where masking would not know them again.
    if mask(text) != text:
        raise UsageError(
            tr("That looks like a password or a key, so no card was made."),
            hint=tr("Keep it in a password manager."),
        )
    return text


def _keep(
    workspace: Workspace, writer: Writer, text: str, fields: dict[str, object], body: str
) -> Kept:
    layout, today, hook = workspace.layout, workspace.today(), one_line(text, HOOK_CHARS)
    known = cards(layout)
    same = next((it for it in known if not it.superseded and _is(it, text)), None)

    def bump(document: Document) -> int:
        hits = Card(document.note).hits + 1
        document.set_field("last_hit", str(today))
        set_bare(document, "hit_count", hits)
        if document.note.fields.word("locality") not in ("", workspace.locality):
            document.set_field("locality", None)  # said again elsewhere, it holds everywhere
        return hits

    if same:
        path, hits = same.path, writer.edit(same.path, bump)
    else:
        # `superseded_by` gives only a name, so names are unique across both folders.
        names = (slug(text), *(f"{slug(text)}-{number}" for number in range(2, len(known) + 3)))
        name = next(it for it in names if all(card.name != it for card in known))
        home = f"{layout.cards}/{PITFALL}" if fields["type"] == PITFALL else layout.cards
        head = frontmatter.dump({"name": name, "description": hook, **fields, "created": today})
        path, hits = writer.create(f"{home}/{name}.md", f"{head}{body}\n"), 1
    confined = [it.path for it in known if it.path != path and workspace.privacy.marks([it.note])]

    def relist(index: Document) -> None:
        for each in confined:  # some may have been made so since they were listed
            unlist_from(index, each)
        list_in(index, layout, path, hook)

    if (note := workspace.tree.note(path)) and not workspace.privacy.marks([note]):
        writer.edit(layout.card_index, relist, template=f"# {tr('Cards')}\n")
    return Kept(path, text, hits)


def _is(card: Card, text: str) -> bool:
    # Not `as_word`: "-18" and "18", or "C++" and "C", are different facts.
    return card.text.casefold().rstrip(".。!！") == text.casefold().rstrip(".。!！")
