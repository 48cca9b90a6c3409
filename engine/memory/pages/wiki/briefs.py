"""What the archiver is shown at a close."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files

from engine.agents.brief import Brief, Passages
from engine.memory.pages.wiki import replies
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, series, tr
from vault.markdown import bullets, literal


def entry_rules() -> Mapping[str, object]:
    """The blank `$entry`, for any prompt that asks for a wiki entry."""
    rules = (
        files("engine.memory.pages.wiki").joinpath("prompts/entry.md").read_text(encoding="utf-8")
    )
    return {"entry": rules.strip()}


@dataclass(frozen=True)
class WikiBrief(Brief[replies.Candidates]):
    task = "candidates"
    shape = replies.Candidates
    role = "archiver"

    record: Passages
    wiki: Passages

    def blanks(self) -> Mapping[str, object]:
        return entry_rules()

    def shared(self) -> Iterable[Passage]:
        return self.record

    def passages(self) -> Iterable[Passage]:
        return self.wiki

    def headline(self, reply: replies.Candidates) -> str:
        return counted(len(reply.candidates), "wiki candidate")

    def markdown(self, reply: replies.Candidates) -> str:
        return bullets(literal(each.entry.title) for each in reply.candidates)


@dataclass(frozen=True)
class PracticeBrief(Brief[replies.Practice]):
    task = "practice"
    shape = replies.Practice
    role = "archiver"

    record: Passages
    methods: Passages

    def shared(self) -> Iterable[Passage]:
        return self.record

    def passages(self) -> Iterable[Passage]:
        return self.methods

    def headline(self, reply: replies.Practice) -> str:
        methods = counted(len(reply.methods_used) + len(reply.new_methods), "method")
        return tr(
            "Suggested: {items}", items=series((methods, counted(len(reply.concepts), "concept")))
        )

    def markdown(self, reply: replies.Practice) -> str:
        used = [each.method for each in reply.methods_used]
        named = [each.name for each in reply.new_methods] + [each.name for each in reply.concepts]
        return bullets(map(literal, used + named))
