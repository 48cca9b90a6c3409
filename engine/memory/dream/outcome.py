"""Act on what a dream found, and write its journal entry."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from engine.memory.closed_session import FAILED, Harvest
from engine.memory.dream import counted as hard
from engine.memory.dream import effects, journal, judged
from engine.memory.dream.briefs import Connections, Consolidation
from engine.memory.dream.counted import LooseEnds
from engine.memory.dream.journal import Dream, DreamTrigger, FiredTrigger
from engine.memory.dream.material import Material, others
from engine.workspace.folders import made_private
from engine.workspace.text import counted, paragraphs, series, some, tr
from vault import frontmatter
from vault.errors import VaultError
from vault.locks import locked
from vault.markdown import bullets, literal, wikilink
from vault.records import SESSIONS
from vault.sources import cited
from vault.trusted import BlockedError
from vault.writer import Writer

STEPS = {"N3": "dream/N3", "REM": "dream/REM"}
MUTED = timedelta(hours=24)
MAX_INSIGHTS = 3
REPORT_CHARS = 1200
LOCK_WAIT = 60  # seconds
FIELD = "dream_triggers"

_PROPOSED = ("soul", "wiki", "pattern")


@dataclass(frozen=True)
class Night:
    material: Material
    shown: judged.Shown
    loose: LooseEnds
    counted: Sequence[FiredTrigger]
    n3: Consolidation
    rem: Connections
    missing: Mapping[str, str]  # why, by stage

    def record(self, writer: Writer, path: str) -> None:
        """The entry comes last: once it is there, nothing is left to do."""
        material, sitting = self.material, self.material.sitting
        # Or two closes at once would each find a trigger unmuted.
        with locked(made_private(material.workspace.state) / "dream.lock", LOCK_WAIT):
            muted = {
                hit.trigger
                for dream in others(material.workspace, sitting)
                if abs(sitting.closed - dream.at) < MUTED
                for hit in dream.hits
            }
            found = [*self.counted, *judged.soft_hits(material, self.shown, self.rem.findings)]
            hits = sorted(
                (it for it in found if it.trigger not in muted), key=lambda it: it.trigger.id
            )
            acts = self._act(writer, hits)
            # Loose ends alone are no find, since the panes show them.
            finds = (hits, self.missing, *acts.values(), [*self._insights()])
            if any(finds) or hard.flows(material) or not material.workspace.layout.writes_little:
                entry = self._entry(hits, muted, acts)
                writer.compile_beside(path, cited(path, entry, self._sources(hits)))

    def _sources(self, hits: Sequence[FiredTrigger]) -> set[str]:
        noticed = (path for hit in hits for path in hit.paths)
        workspace, sitting = self.material.workspace, self.material.sitting
        # The session's summary names what its record drew on.
        record = [workspace.tree.own(f"{SESSIONS}/{sitting.id}.md")]
        if workspace.layout.writes_little:
            record = [each.source for each in sitting.record if each.source]
        return {*self.shown, *self.loose.paths, *noticed, *record}

    def _act(self, writer: Writer, hits: Sequence[FiredTrigger]) -> dict[str, list[str]]:
        material, shown, refused = self.material, self.shown, []
        for hit in hits:
            try:
                if hit.trigger is DreamTrigger.CONTRADICTED:
                    effects.challenge(material, writer, hit)
            except BlockedError:
                continue  # it is in the violations log, and a second close would fare no better
            except VaultError as error:
                refused.append(str(error))
        drifts = any(hit.trigger is DreamTrigger.DRIFT for hit in hits)
        return {
            "soul": [
                *effects.propose_signs(material, shown, self.n3.signs),
                *(effects.propose_revisions(material) if drifts else ()),
            ],
            "wiki": list(effects.propose_lessons(material, shown, self.n3.lessons)),
            "pattern": list(effects.propose_habits(material, shown, self.n3.habits)),
            "refused": refused,
        }

    def _entry(
        self, hits: Sequence[FiredTrigger], muted: set[DreamTrigger], acts: Mapping[str, list[str]]
    ) -> str:
        material, sitting = self.material, self.material.sitting
        loose, loose_lines, _ = self.loose
        flows = list(hard.flows(material))
        if DreamTrigger.RELATIONSHIP in muted:  # a new flow is held over, to fire once it can
            known = hard.known_flows(material)
            flows = [flow for flow in flows if known is None or flow in known]
        fields = {
            "title": tr("Dream, {day}", day=material.today),
            "type": "journal",
            "journal_type": "dream",
            "date": material.today,
            "dreamed_at": sitting.closed.isoformat(timespec="seconds"),
            "session_id": sitting.id,
            "scope_files": len(material.changed),
            "stages": ["N1-N2", *(stage for stage in STEPS if stage not in self.missing)],
            "loose_ends": loose,
            **{f"{kind}_candidates": len(acts[kind]) for kind in _PROPOSED},
            "strategic_candidates": sum(
                it.trigger is DreamTrigger.RELATIONSHIP and it.soft for it in hits
            ),
            "flows": flows,
            "refused": acts["refused"] or None,
            "triggered_actions": [hit.fields() for hit in hits],
        }
        body = {
            "N1-N2": bullets(loose_lines),
            "N3": self._stage("N3", self.n3.report, acts["pattern"]),
            "REM": self._stage("REM", self.rem.report, self._insights()),
            "SOUL Candidates": bullets(acts["soul"]),
            "Wiki Candidates": bullets(acts["wiki"]),
            "Suggested Actions": bullets(
                [*(hit.line for hit in hits), *map(_warning, acts["refused"])]
            ),
        }
        parts = (f"### {heading}\n\n{text or tr('Nothing.')}" for heading, text in body.items())
        return paragraphs(frontmatter.dump(fields), *parts) + "\n"

    def _stage(self, stage: str, report: str, lines: Iterable[str]) -> str:
        if stage in self.missing:
            return _missed(stage, self.missing[stage])
        return paragraphs(literal(judged.tidy(report, REPORT_CHARS)), bullets(lines))

    def _insights(self) -> Iterable[str]:
        for each in self.rem.insights[:MAX_INSIGHTS]:
            if notes := judged.cited(self.shown, each.paths):
                yield " ".join(
                    [literal(judged.tidy(each.text)), *(wikilink(it.path) for it in notes)]
                )


def harvest(dream: Dream, missing: Mapping[str, str]) -> Harvest:
    """Read back from the entry, so that it is the same however many attempts the close took."""

    def number(key: str) -> int:
        return int(dream.note.fields.number(key) or 0)

    fired = list(dict.fromkeys(hit.trigger for hit in dream.hits))
    read, loose = number("scope_files"), number("loose_ends")
    proposed = sum(number(f"{kind}_candidates") for kind in _PROPOSED)
    counts = some(
        (read, counted(read, "changed note")),
        (loose, counted(loose, "loose end")),
        (proposed, counted(proposed, "proposal")),
    )
    told = tr(
        "DREAM: {counts}, in {path}",
        counts=counts or tr("nothing new"),
        path=wikilink(dream.note.path),
    )
    names = series(tr(journal.WORDS[each][0]) for each in fired)
    lines = (
        told if dream.note.text else tr("DREAM found nothing to note"),
        *[tr("DREAM triggers: {names}", names=names)] * bool(names),
        *(_missed(stage, reason) for stage, reason in missing.items()),
        *map(_warning, dream.note.fields.items("refused")),
    )
    return Harvest(lines, {FIELD: [each.value for each in fired]})


def _missed(stage: str, reason: str) -> str:
    if stage == "N3":
        return _warning(tr("N3 is missing, and with it the proposals: {reason}", reason=reason))
    return _warning(
        tr("REM is missing, and with it the triggers that take a model: {reason}", reason=reason)
    )


def _warning(text: str) -> str:
    return f"{FAILED} {literal(text)}"
