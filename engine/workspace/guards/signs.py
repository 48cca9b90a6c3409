"""The signs by which people mark a note, or a folder of them, as private."""

import json
import re
from functools import lru_cache
from pathlib import Path

from engine.workspace.text import tr
from vault.comments import without_code
from vault.conflicts import original_of
from vault.errors import VaultError
from vault.fields import as_word, caseless
from vault.layouts.base import BUDGET, PROVENANCE
from vault.links import folded
from vault.notes import Note
from vault.strategy import LINES
from vault.tree import file_stamp

OBSIDIAN, LOGSEQ = ".obsidian/app.json", "logseq/config.edn"

_NO = ("false", "no", "off", "0")
_Q = r"[\"'*_ \t]{0,4}"
# `private:: …` is always a field. With one colon it may begin a sentence, so it takes a plain yes.
_FIELD = re.compile(
    rf"(?<![\w-])_*private{_Q}::{_Q}(?!(?:{'|'.join(_NO)})\b)\w"
    rf"|(?:^|[\[({{,]|%%|<!--)[^\w\n]{{0,20}}private{_Q}[:=]{_Q}(?:true|yes|on|1){_Q}(?:$|[-\])}},%#.])"
    rf"|(?<![\w-])visibility{_Q}(?:::?|=){_Q}\[{{0,2}}private\b",
    re.MULTILINE,
)
_TAG = re.compile(
    r"(?<![a-z0-9&#/=?\[])(?<!\]\()#(?:\[\[)?private(?![\w-])"
    r"|^[^\w\n]{0,20}tags::? *(?:[^\n]*[ ,\[#\"'])?private(?![\w-]| +\w)",
    re.MULTILINE,
)
_LINK = re.compile(r"(?<!#)\[\[[^\[\]\n#]*+#[^\[\]\n]*+\]\]")
# Earlier versions of notes, which may be from before a note was marked. Others' are hidden folders.
_BACKUP = re.compile(r"(?:^|/)logseq/(?:bak|version-files)/")
_PROJECT = re.compile(r"(?i)((?:.*?/)??[\W\d_]*(?:projects|areas)/([^/]+))/")


def is_flagged(note: Note) -> bool:
    """By a field or a tag, wherever it stands outside code."""
    if "private" not in (text := caseless(note.text)):
        return False
    tags = (tag for item in note.fields.items("tags", "tag") for tag in caseless(item).split())
    if note.fields.flag("private") or note.fields.word("visibility") == "private":
        return True
    if any(tag.strip("#[]\"'").partition("/")[0] == "private" for tag in tags):
        return True
    prose = without_code(text)
    # Each strategic line in that file has a flag of its own, which withholds that line alone.
    return bool((note.path != LINES and _FIELD.search(prose)) or _TAG.search(_LINK.sub("", prose)))


def is_released(note: Note) -> bool:
    return note.fields.word("private") in _NO


def is_aside(path: str) -> bool:
    """Hidden, a backup, or a sync's copy of a note, which escapes the glob that names the note."""
    if folded(path).startswith((f"{PROVENANCE}/", f"{BUDGET}/")):  # private notes' names; money
        return True
    return "/." in f"/{path}" or bool(_BACKUP.search(folded(path)) or original_of(path))


def is_in_private_folder(path: str) -> bool:
    return "private" in map(as_word, path.split("/")[:-1])


def project_notes(path: str) -> list[str]:
    """The notes that may stand for the project or the area that `path` is in."""
    found = _PROJECT.match(path)
    return [f"{found[1]}/{it}.md" for it in ("index", "README", found[2])] if found else []


def named_projects(note: Note) -> tuple[str, ...]:
    """The same for a task or a record that lies elsewhere, and names its project in a field."""
    named = (it.strip("[]").partition("|")[0] for it in note.fields.items("project", "area"))
    names = (it.removesuffix("/index").rpartition("/")[2] for it in named)
    spelled = dict.fromkeys(it for name in names for it in (name, as_word(name)) if it)
    folders = (f"{parent}/{name}/" for parent in ("projects", "areas") for name in spelled)
    return tuple(path for folder in folders for path in project_notes(folder))


def exclusions_stamp(root: Path) -> tuple[object, ...]:
    """It changes when the note app's settings do."""
    return tuple(file_stamp(root, name) for name in (OBSIDIAN, LOGSEQ))


def is_excluded(root: Path, path: str) -> bool:
    """By Obsidian's "Excluded files" or Logseq's `:hidden`."""
    for name in (OBSIDIAN, LOGSEQ):
        stamp = file_stamp(root, name)
        if stamp and any(each.search(folded(path)) for each in _exclusions(root, name, stamp)):
            return True
    return False


@lru_cache(maxsize=16)
def _exclusions(root: Path, name: str, _stamp: object) -> list[re.Pattern[str]]:
    text = (root / name).read_text(encoding="utf-8-sig", errors="replace")
    if name == LOGSEQ:
        listed = "".join(re.findall(r"(?m)^[^;\n]*:hidden\s*\[([^\]]*)", text))
        return [_prefix(each) for each in re.findall(r'"([^"]+)"', listed)]
    try:
        filters = [
            str(it).strip() for it in json.loads(text or "{}").get("userIgnoreFilters") or ()
        ]
        return [_filter(each) for each in filters if each]
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        raise VaultError(
            tr("{path} cannot be read: {problem}.", path=name, problem=error),
            hint=tr("It says which files are excluded. Mend it, or let Obsidian save it again."),
        ) from None


def _filter(written: str) -> re.Pattern[str]:
    """Obsidian takes `/…/` for a regular expression, and anything else for a path's beginning."""
    if len(written) > 2 and written[0] == written[-1] == "/":
        try:
            return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", written[1:-1]), re.IGNORECASE)
        except re.error:
            pass
    return _prefix(written)


def _prefix(written: str) -> re.Pattern[str]:
    return re.compile(f"^{re.escape(folded(written).lstrip('/'))}")
