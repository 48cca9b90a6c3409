"""A lifeos-memory handoff. Its NEXT is the project's one open thread."""

import re
from datetime import datetime

from vault.dates import find_day
from vault.document import Document
from vault.markdown import find_section
from vault.notes import Note
from vault.threads.base import Found, Thread, ThreadFile

_NOTHING = "無"
# A resolved step stays in the file, as a comment under the word for "nothing".
_RESOLVED = re.compile(rf"{_NOTHING}\n<!-- resolved .*\n((?s:.*))\n-->")


def parts(summary: str, current: str, next_step: str, lesson: str, dialogue: str) -> str:
    """The sections of a handoff. Each argument is Markdown with no heading in it."""
    bodies = {"SUMMARY": summary, "CURRENT": current, "NEXT": next_step, "LESSON": lesson}
    bodies["RECENT DIALOGUE"] = dialogue
    return "\n\n".join(f"## {name}\n{body or _NOTHING}" for name, body in bodies.items())


def dated(now: datetime, text: str) -> str:
    return f"## Session 交接（{now:%Y-%m-%d %H:%M}）\n\n{text}\n"


class HandoffThreads(ThreadFile):
    def read(self, note: Note) -> Found:
        if not (section := find_section(note.text, 2, "NEXT")):
            return
        resolved = _RESOLVED.fullmatch(section.body.strip())
        step = (resolved[1] if resolved else section.body).strip()
        title = step.partition("\n")[0].lstrip("-* ").rstrip(".。 ")
        if title not in ("", _NOTHING):
            yield Thread(
                title,
                "resolved" if resolved else "next",
                note.path,
                section.lines,
                self,
                opened=find_day(note.body.strip().partition("\n")[0]),
                detail=note.body,
                resolved=bool(resolved),
            )

    def resolve(self, document: Document, thread: Thread, now: datetime) -> None:
        document.insert(document.end_of_text(thread.lines), ["-->"])
        document.insert(thread.lines.start + 1, [_NOTHING, f"<!-- resolved {now.date()}"])

    def reopen(self, document: Document, thread: Thread, now: datetime) -> None:
        end = document.end_of_text(thread.lines)
        start = thread.lines.start + document.read(thread.lines).index(_NOTHING)
        document.remove(range(end - 1, end))
        document.remove(range(start, start + 2))
