"""Giving one role its brief, as a recorded step that is never paid for twice."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar, cast

import msgspec

from engine.agents.brief import Brief
from engine.agents.providers.client import Client
from engine.agents.providers.spending_caps import CapError
from engine.agents.providers.tools import Tool
from engine.agents.reply import Reply
from engine.rules import settling
from engine.runs.events import DomainFailed, Event, ReportSaved, StepFinished, StepQueued
from engine.runs.recorder import Recorder
from engine.runs.stages import DOMAINS
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.workspace.errors import UserError
from engine.workspace.guards.provenance import words_in
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault.document import Document
from vault.errors import ChangedError
from vault.history import digest
from vault.sources import cited_briefly

HEADLINE_CHARS = 200

R = TypeVar("R", bound=Reply)
T = TypeVar("T")


@dataclass(frozen=True)
class Cabinet:
    workspace: Workspace
    recorder: Recorder
    client: Client
    runs: RunStore  # this one and the others
    resume: Callable[[Run], Awaitable[None]]  # takes a stopped run as far as it will go

    def recall(self, step: str, shape: type[R]) -> R | None:
        """The reply that a finished step gave."""
        known = self.recorder.run.steps.get(step)
        return msgspec.convert(known.reply, shape) if known and known.status == "done" else None

    async def consult(
        self, step: str, brief: Brief[R], tools: Sequence[Tool] = (), *, streamed: bool = True
    ) -> R:
        """A question put in the course of a step that is already under way, such as a job."""
        today = self.workspace.today()
        prompt, check = (
            brief.prompt(self.workspace.theme, today),
            partial(brief.checked, today=today),
        )
        return await self.client.ask(
            step, prompt, brief.shape, tools, streamed=streamed, check=check
        )

    async def ask(
        self,
        step: str,
        brief: Brief[R],
        *,
        tools: Sequence[Tool] = (),
        enforce: Callable[[R], R] = lambda reply: reply,
        announce: Callable[[R], Iterable[Event]] = lambda _: (),
        review: Callable[[R], Awaitable[R]] | None = None,
        streamed: bool = True,
    ) -> R:
        """`enforce` and `review` may alter a reply before it is kept. `announce` adds events."""
        if reply := self.recall(step, brief.shape):
            return reply
        # The router is the voice of the whole cabinet, so it bears the name that the user gave.
        name = brief.name or (settling.name(self.workspace) if brief.speaker == "router" else "")
        self.recorder.emit(StepQueued(step=step, role=brief.speaker, name=name))
        try:
            reply = enforce(await self.consult(step, brief, tools, streamed=streamed))
            reply = await review(reply) if review else reply
        except CapError:
            raise  # the step has not failed: the whole run stops, and is resumed from here
        except UserError as error:
            failed = [DomainFailed(domain=step, reason=str(error))] if step in DOMAINS else []
            self.recorder.fail(step, error, *failed)
            raise
        finished = StepFinished(
            step=step,
            headline=one_line(brief.headline(reply), HEADLINE_CHARS),
            text=brief.markdown(reply),
            reply=msgspec.to_builtins(reply),
        )
        self.recorder.emit(finished, *announce(reply))
        return reply

    async def try_ask(
        self,
        step: str,
        brief: Brief[R],
        *,
        tools: Sequence[Tool] = (),
        enforce: Callable[[R], R] = lambda reply: reply,
        announce: Callable[[R], Iterable[Event]] = lambda _: (),
    ) -> R | None:
        """For a step that the run can go on without. Its failure is on the record."""
        try:
            return await self.ask(step, brief, tools=tools, enforce=enforce, announce=announce)
        except CapError:
            raise
        except UserError:
            return None

    def file(
        self,
        path: str,
        text: str,
        *,
        label: str,
        summary: str,
        rating: str = "",
        composite: float | None = None,
        role: str = "report",
        verdict: str = "",
    ) -> str:
        """Save this run's note, or bring it up to date. One that the user has edited is theirs."""
        run, text = self.recorder.run, self.workspace.layout.conformed(text)
        path = self.workspace.tree.own(path)
        text = cited_briefly(path, text, (it for used in run.tools for it in used.paths))
        if locality := self.workspace.locality:
            (document := Document(path, text.encode())).set_field("locality", locality)
            text = bytes(document).decode()
        writer, saved = self.workspace.writer(label=label, run=run.id), None
        if earlier := self._filed_before(path):
            with suppress(ChangedError):
                writer.replace(earlier[0], text, expected=earlier[1])
                saved = earlier[0]
        saved = saved or writer.create(path, text)
        # Whoever marks this note private means the whole run, and their own words in it.
        for name in (run.id, words_in(run.id)):
            self.workspace.provenance.shown(name, [saved])
        self.recorder.emit(
            ReportSaved(
                path=saved,
                digest=digest(text.encode()),
                composite=composite,
                rating=rating,
                summary=summary,
                role=role,
                verdict=verdict,
            )
        )
        return saved

    def _filed_before(self, path: str) -> tuple[str, str] | None:
        """The path and digest of this run's note. A kill can come between writing and saying so."""
        run = self.recorder.run
        if run.report:
            return run.report.path, run.report.digest
        entries = self.workspace.history.entries() if run.resumed else []
        ours = (change for entry in entries for change in entry.changes if change.run == run.id)
        created = (it for it in ours if it.path.startswith(path.removesuffix(".md")) and it.after)
        return next(
            ((it.path, str(it.after)) for it in created if self.workspace.tree.has(it.path)), None
        )


async def together(steps: Iterable[Awaitable[T]]) -> list[T]:
    """If one raises, the others still finish first: they are being paid for."""
    results = await asyncio.gather(*steps, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return cast(list[T], results)
