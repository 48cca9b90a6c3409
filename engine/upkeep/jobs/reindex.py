"""reindex: the session index and both concept indexes, rebuilt from the notes themselves."""

from collections.abc import Iterator
from itertools import groupby

from engine.memory.pages.wiki.concepts import concept_id
from engine.upkeep.jobs.job import JobContext, JobReport, in_thread, unread
from engine.workspace.text import counted, one_line, paragraphs, series, tr
from vault import records
from vault.markdown import bullets, literal, table, wikilink
from vault.notes import Note
from vault.records import CONCEPTS, SESSIONS

SUBJECT_CHARS = 80
KEYWORDS = 3


@in_thread
def rebuild_indexes(ctx: JobContext) -> JobReport:
    sessions = records.sessions(ctx.workspace.tree)
    concepts = records.entries(ctx.workspace.tree, CONCEPTS)
    edges = sorted(edge for concept in concepts for edge in _edges(concept))
    indexes = {
        f"{CONCEPTS}/INDEX.md": (tr("Concepts"), _concept_table(concepts), concepts),
        f"{CONCEPTS}/SYNAPSES-INDEX.md": (
            tr("Synapses"),
            table((tr("To"), tr("From"), tr("Weight")), edges),
            concepts,
        ),
        # Last, because this file is the evidence that the job finished.
        f"{SESSIONS}/INDEX.md": (tr("Sessions"), _session_list(sessions), sessions),
    }
    kept = []
    for done, (path, (title, body, sources)) in enumerate(indexes.items()):
        ctx.progress(done, len(indexes))
        text = paragraphs(f"# {title}", f"compiled: {ctx.today}", body)
        if not ctx.save(path, f"{text}\n", quoting=sources):
            kept.append(path)
    ctx.workspace.tree.locate(f"{SESSIONS}/INDEX.md").touch()
    counts = (
        counted(len(sessions), "session"),
        counted(len(concepts), "concept"),
        counted(len(edges), "link"),
    )
    rebuilt = bullets(wikilink(path) for path in indexes if path not in kept)
    summary = tr("Indexed {counts}", counts=series(counts))
    if kept:
        summary = tr("{said}. Left as written: {paths}", said=summary, paths=series(kept))
    text = paragraphs(rebuilt and tr("Rebuilt:"), rebuilt, unread(sessions + concepts))
    return JobReport(summary, text, f"{SESSIONS}/INDEX.md")


def _session_list(sessions: list[Note]) -> str:
    def month(note: Note) -> str:
        return f"{day:%Y-%m}" if (day := records.day_of(note)) else tr("Undated")

    months = groupby(sessions, key=month)
    return paragraphs(
        *(f"## {name}\n\n" + "\n".join(map(_session, notes)) for name, notes in months)
    )


def _session(note: Note) -> str:
    fields = note.fields
    score = fields.number("overall_score", "outcome_score")
    cells = (
        str(records.day_of(note) or "n/a"),
        literal(fields.text("project")) or "-",
        literal(one_line(fields.text("subject", "title"), SUBJECT_CHARS)),
        "n/a" if score is None else f"{score:.1f}/10",
        f"[{literal(', '.join(fields.items('keywords', 'tags')[:KEYWORDS]))}]",
        fields.text("session_id", "id") or note.stem,
    )
    return " | ".join(cells)


def _concept_table(concepts: list[Note]) -> str:
    columns = {
        ("canonical_name", "name"): tr("Name"),
        ("domain",): tr("Domain"),
        ("status",): tr("Status"),
        ("activation_count",): tr("Activations"),
        ("last_activated",): tr("Last activated"),
    }
    rows = ((concept_id(note), *(note.fields.text(*keys) for keys in columns)) for note in concepts)
    return table((tr("Concept"), *columns.values()), sorted(rows))


def _edges(concept: Note) -> Iterator[tuple[str, str, str]]:
    for edge in concept.fields.children("outgoing_edges"):
        yield edge.text("target", "to").strip("[]"), concept_id(concept), edge.text("weight")
