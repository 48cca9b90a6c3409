"""Somebody's words in Markdown, all of them, unable to do anything but be read.

`vault.markdown.contained` is for a model's report, and may drop or restyle what it finds. A log
must not, and must not add links, tags or tasks to the vault either.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePosixPath

from engine.memory.imports.conversation import KEY_CHARS, ImportedConversation, ImportedTurn, key_of
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import check_format
from engine.workspace.text import one_line, paragraphs, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.markdown import literal
from vault.notes import parse_note

_BLOCK = re.compile(r"(?ms)^[ \t]*(`{3,}|~{3,}) *[\w+#.-]* *\n(.*?)(?:^[ \t]*\1[`~]*[ \t]*$|\Z)")
_ACTIVE = re.compile(
    r"""(?mx)
    (?=[`\\<$\#%~\[(*=-])
    (?: (?P<code> (?<!`) ` [^`\n]+ ` (?!`) )
      | [`<$] | \\(?![\w ]) | \\(?=_)
      | (?<!\w)\#                                   # a heading or a tag
      | (?<=%)% | (?<=~)~                           # a comment or a fence
      | (?<=[!\[])\[ | \[(?=.\] | [^\]\n]{1,200}\]:)  # an embed, a wikilink, a task, a reference
      | (?<=\])\((?!https?://)                      # a link to anything but a web page
      | (?<![^\n ])[=-](?=[=-]*[ \t]*$)             # the underline of a heading
      | \*(?=\*(?:User|Assistant):)                 # another speaker
    )"""
)
# Dataview runs the first. The others would come alive where a table or a link breaks the span.
_RISKY_CODE = re.compile(r"^`\s*\$?=|<|[!\[]\[|\]\(")


def verbatim(text: str) -> str:
    pieces = _BLOCK.split(text)
    blocks = [_prose(pieces[0])]
    for code, prose in zip(pieces[2::3], pieces[3::3], strict=True):
        blocks += [_fenced(code), _prose(prose)]
    return "\n\n".join(filter(None, blocks))


def _prose(text: str) -> str:
    return _ACTIVE.sub(_escaped, text.strip("\n"))


def _escaped(found: re.Match[str]) -> str:
    if not (code := found["code"]):
        return f"\\{found[0]}"
    return f"\\`{_prose(code[1:-1])}\\`" if _RISKY_CODE.search(code) else code


def _fenced(code: str) -> str:
    """With no label, since plugins run labelled blocks, and a fence that it cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{fence}\n{code.rstrip()}\n{fence}"


FORMAT = 1
PART_CHARS = 200_000
TITLE_CHARS = 120

_NAME = re.compile(r"import-(\d{4}-\d\d)-part-(\d+).*\.md")
_KEYS = re.compile(r"<!--\s*turns:\s*([0-9a-f]+)\s*-->")
_HEADING = re.compile(r"^### Session \((.{16}) UTC\) (\w+): (.*)", re.MULTILINE)


def held(workspace: Workspace) -> Iterator[tuple[str, bool]]:
    """The key of each turn in the vault, wherever its part has been moved, and if it is private."""
    for path, _ in workspace.tree.walk(on_error=lambda *_: None):
        if not _NAME.fullmatch(PurePosixPath(path).name):
            continue
        note = parse_note(path, workspace.tree.read(path) or b"")
        check_format(int(note.fields.number("import_format") or 0), FORMAT, path)
        run = "".join(_KEYS.findall(note.body))
        keys = [run[at : at + KEY_CHARS] for at in range(0, len(run), KEY_CHARS)]
        is_private = workspace.privacy.is_private(note)
        # aethrom's own importer lists no turns, so its conversations are known by their headings.
        for key in keys or (_heading_key(*it) for it in _HEADING.findall(note.body)):
            yield key, is_private


def heading_key(conversation: ImportedConversation) -> str:
    return _heading_key(_minute(conversation), conversation.service, conversation.title)


def next_path(workspace: Workspace, month: str) -> str:
    folder = workspace.layout.imports
    names = (_NAME.fullmatch(PurePosixPath(it).name) for it in workspace.tree.files(folder))
    last = max((int(name[2]) for name in names if name and name[1] == month), default=0)
    return f"{folder}/import-{month}-part-{last + 1:03}.md"


def opening(month: str, *, private: bool) -> str:
    fields = frontmatter.dump({"import_format": FORMAT, "private": private or None})
    return f"{fields}\n# {tr('Imported conversations, {month}', month=month)}\n"


def session(conversation: ImportedConversation) -> str:
    title = conversation.title.strip() or conversation.turns[0].text
    title = literal(one_line(redact(title), TITLE_CHARS))
    if conversation.earlier:
        title = tr("{title} (continued)", title=title)
    text = paragraphs(
        f"### Session ({_minute(conversation)} UTC) {conversation.service}: {title}",
        *map(_turn, conversation.turns),
        f"<!-- turns: {''.join(turn.key for turn in conversation.turns)} -->",
    )
    return f"\n{text}\n"


def _turn(turn: ImportedTurn) -> str:
    text = verbatim(redact(turn.text.replace("\r\n", "\n").replace("\r", "\n")))
    gap = "\n\n" if text.startswith("```") else " "
    return f"**{turn.speaker}:**{gap}{text}"


def _minute(conversation: ImportedConversation) -> str:
    return f"{datetime.fromtimestamp(conversation.at, UTC):%Y-%m-%d %H:%M}"


def _heading_key(minute: str, service: str, title: str) -> str:
    return key_of(minute, service.casefold(), one_line(title))
