"""Sending a run's spans to the user's collector, once the run has ended."""

import logging
import threading
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from engine.agents.providers.endpoint import checked_key
from engine.rules import enforcer
from engine.runs.journal import decode
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.guards.corrections import Corrections
from engine.workspace.guards.gate import Gate
from engine.workspace.installation import require_extra
from engine.workspace.settings import all_keys, load_keys, load_settings
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace, open_workspace

SECONDS = 5  # for the export, with its retries
TEXT_CHARS = 20_000
TRACING = "tracing"  # the name of its secret, and of its thread

_REAL_TIME = {"x-langfuse-ingestion-version": "4"}  # or Langfuse may show a trace minutes late


def trace_later(run: Run, vault: Path, state: Path) -> None:
    """In a thread that nothing waits for but the exit of the process."""

    def send() -> None:
        try:
            trace(open_workspace(vault, state=state), run.id)
        except EXPLAINED as error:
            logging.warning("trace of run %s: %s %s", run.id, *explain(error))

    with suppress(*EXPLAINED):  # settings that cannot be read have failed the run, which says so
        if run.end and not run.is_sample and load_settings().tracing.endpoint:
            threading.Thread(target=send, name=TRACING, daemon=False).start()


def trace(workspace: Workspace, run_id: str) -> int:
    """Returns how many spans the collector took."""
    store, settings = RunStore(workspace.state), workspace.settings.tracing
    if not settings.endpoint:
        raise UserError(
            tr("Tracing is off."), hint=tr("Set `endpoint` under [tracing] in config.toml.")
        )
    if not (run := store.run(run_id)).end:
        raise UserError(tr("Run {id} has not ended.", id=run_id), hint=tr("Try again when it has."))
    require_extra("tracing")
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace.export import SpanExportResult

    from engine.worker.spans import spans

    path, workspace = store.path(run_id), workspace.within(run.start.locality)
    events = [decode(line, path) for line in path.read_bytes().split(b"\n")[:-1]]
    found = spans(run, events, _releasing(workspace, run) if settings.text else lambda _: None)
    exporter = OTLPSpanExporter(settings.endpoint, headers=_headers(), timeout=SECONDS)
    result = exporter.export(found)
    exporter.shutdown()  # type: ignore[no-untyped-call]
    if result is not SpanExportResult.SUCCESS:
        raise UserError(
            tr("The collector did not take the trace."),
            hint=tr("Check `endpoint` under [tracing], and the secret `tracing`."),
        )
    return len(found)


def _releasing(workspace: Workspace, run: Run) -> Callable[[str], str | None]:
    """Nobody is there to ask, so whatever the gate would hold is sanitized."""
    gate = Gate(
        workspace.privacy,
        Corrections(workspace.layout),
        all_keys(),
        lambda _, found: "blocked" if found.verdict == "block" else "sanitized",
    )
    notes = RunStore(workspace.state).exchanges(run.id).sources()
    notes.update(path for used in run.tools for path in used.paths)
    notes.update(it.path for it in (run.report, *run.steps.values()) if it and it.path)

    is_hidden = workspace.privacy.hides_work(run.id)

    def release(text: str) -> str | None:
        if is_hidden:
            return None
        try:
            enforcer.clear(workspace, text, actor=TRACING, run=run.id)
        except UserError:
            return None
        cleared = gate.clear(TRACING, gate.masked(text), sources=notes).text
        return cleared[:TEXT_CHARS] if cleared else None

    return release


def _headers() -> dict[str, str]:
    """Langfuse takes `public:secret`, and most other collectors a token."""
    if not (secret := checked_key(load_keys().get(TRACING, ""))):
        return _REAL_TIME
    scheme = f"Basic {b64encode(secret.encode()).decode()}" if ":" in secret else f"Bearer {secret}"
    return _REAL_TIME | {"Authorization": scheme}
