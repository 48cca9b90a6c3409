"""The live scoreboard: a row for each domain, or a column each where there is room."""

import time
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

from rich.cells import cell_len
from textual.message import Message
from textual.strip import Strip

from engine.runs.stages import COUNCIL, DOMAINS, EXPRESS, FRAMING, START
from engine.runs.state import Run, Step, seat
from engine.workspace.text import later, series, term, tr
from screens.panes.monitors import bar
from screens.widgets.keys import bindings, remark
from screens.widgets.picker import Picker
from screens.widgets.render import Colour, Ink, fit

COLUMN_GAP = " │ "
ROOMY = 64  # cells; below this the bars are halved, to leave room for the headlines


class Board(Picker):
    BINDINGS = bindings("board")
    FOCUS_ON_CLICK = False

    @dataclass
    class Chosen(Message):
        action: str
        run: Run
        step: str

    _run: Run | None = None
    folds = False

    @property
    def _steps(self) -> list[Step]:
        """The domains at work. Until the plan is approved, any of the six may be."""
        assigned = self._run.abreast if self._run else []
        return assigned or [Step(name, name, START) for name in DOMAINS]

    @property
    def _in_columns(self) -> bool:
        return self.screen.has_class("-wide") and self.screen.has_class("-tall")

    @property
    def is_folded(self) -> bool:
        """Once it has ended, it gives its room back to the chat."""
        is_over = self.folds and self._run and not self._run.is_open
        return bool(is_over and self.screen.focused is not self)

    @property
    def choices(self) -> int:
        return len(self._steps)

    def show(self, run: Run | None) -> None:
        self._run, self.display = run, run is not None
        if run:
            self.cursor = min(self.cursor, self.choices - 1)
            self.relabel()
            self.redraw()

    def relabel(self) -> None:
        if run := self._run:
            self.label(stage_line(run), tr("written sample") if run.is_sample else "")

    def open(self, index: int) -> None:
        self._choose("open")

    def action_retry(self) -> None:
        self._choose("retry")

    def action_inspect_step(self) -> None:
        self._choose("inspect_step")

    def _choose(self, action: str) -> None:
        step = self._steps[self.cursor]
        is_readable = action == "open" and self._notes(step)
        if self._run and (step.stage is not START or action == "retry" or is_readable):
            self.post_message(self.Chosen(action, self._run, step.id))
        else:
            remark(self, tr("It has not been asked, so there is nothing to read."))

    def index_at(self, x: int, y: int) -> int:
        if self.is_folded:
            return 0
        return x * self.choices // self.size.width if self._in_columns else y

    def draw(self, width: int) -> list[Strip]:
        steps = self._steps
        if self.is_folded:
            return [self._summary(steps, width)]
        if not self._in_columns:
            names = max(cell_len(self._short_name(step)) for step in steps)
            return [self._row(index, step, names, width) for index, step in enumerate(steps)]
        each = (width - len(COLUMN_GAP) * (len(steps) - 1)) // len(steps)
        columns = [self._column(index, step, each) for index, step in enumerate(steps)]
        gap, blank = self.ink.line((COLUMN_GAP, "border")), Strip.blank(each)

        def across(y: int) -> Strip:
            cells = (column[y] if y < len(column) else blank for column in columns)
            parts = [part for cell in cells for part in (gap, cell.adjust_cell_length(each))]
            return Strip.join(parts[1:])

        return [across(y) for y in range(self.size.height)]

    def _summary(self, steps: list[Step], width: int) -> Strip:
        def line(letters: int | None) -> list[tuple[str, Colour]]:
            parts: list[tuple[str, Colour]] = []
            for step in steps:
                name = step.name or (
                    term(step.role) if step.role in DOMAINS else self._short_name(step)
                )
                state, colour = self._state(step, 0)
                parts += [
                    (f"{name.capitalize()[:letters]} ", "muted"),
                    (f"{state.strip()}  ", colour),
                ]
            return parts

        fitting = (
            it for it in map(line, (None, 4, 3)) if cell_len("".join(t for t, _ in it)) <= width + 2
        )
        return self.ink.line(*next(fitting, line(2)))

    def _short_name(self, step: Step) -> str:
        if step.role in DOMAINS and not step.name:
            return seat(self.theme, step.role, short=True)
        return step.name or self.theme.short_title(step.role)

    def _notes(self, step: Step) -> list[str]:
        """The names of the notes in its evidence, its own first."""
        run = self._run
        paths = (
            (run.evidence(step.id) | run.evidence(FRAMING)) if run and step.id in DOMAINS else {}
        )
        return [it.removesuffix(".md").removesuffix("/index").rpartition("/")[2] for it in paths]

    def _reading(self, step: Step) -> list[str]:
        """Until it writes: what it last looked up, or else its evidence."""
        tools = self._run.tools if self._run and self._run.is_open else ()
        looked = [it.told for it in tools if it.step == step.id and it.told]
        return looked[-1:] or (self._notes(step) if tools else [])

    def _row(self, index: int, step: Step, names: int, width: int) -> Strip:
        state, colour = self._state(step, 10 if width >= ROOMY else 5)
        room = width - names - cell_len(state) - 2
        if step.status == "working" and step.text:
            rest = fit(step.text, room, keep="end")
        elif step.active:
            rest = fit(series(self._reading(step)), room)
        else:
            rest = fit(step.headline if step.status in ("done", "failed") else "", room)
        return self.ink.line(
            (f"{fit(self._short_name(step), names)} ", "text"),
            (f"{state} ", colour),
            (rest, "muted" if step.active else "text"),
            selected=self.is_selected(index),
        )

    def _column(self, index: int, step: Step, width: int) -> list[Strip]:
        ink, (state, colour) = self.ink, self._state(step, 10)
        full = step.who(self.theme)
        title = fit(full if cell_len(full) <= width else self._short_name(step), width)
        head = [
            ink.line((title, "accent"), bold=True, selected=self.is_selected(index)),
            ink.line((fit(state, width), colour)),
        ]
        if step.status == "done":
            return head + _finished(ink, step.headline, step.text, width)
        if step.status == "failed":
            return head + ink.wrapped(f"{step.headline} {step.hint}", width, "bad")
        room = max(2, self.size.height - len(head))
        if not step.text:
            return head + [ink.line((fit(it, width), "muted")) for it in self._reading(step)[:room]]
        # Jump by half a page: scrolling line by line would resend the whole column each time.
        jump = room // 2
        # Only the end is wrapped, so a long report costs no more than a short one.
        start = max(0, len(step.text) // (jump * width) - 2) * jump * width
        lines = _streaming(ink, step.text[start:], width)
        return head + lines[max(0, ceil((len(lines) - room) / jump) * jump) :]

    def _state(self, step: Step, bar_width: int) -> tuple[str, Colour]:
        now = time.time()
        if step.stage is START:
            is_open = self._run and self._run.is_open
            if is_open and (notes := self._notes(step)):
                return tr("reads {n}:", n=len(notes)), "muted"
            return tr("awaits the plan") if is_open else tr("not asked"), "muted"
        match step.status:
            case "done" if step.score:
                colour: Colour = "good" if step.score >= 7 else "warn" if step.score >= 4 else "bad"
                return f"{bar(step.score, 10, bar_width)} {step.score:2}", colour
            case "done":
                return term("done"), "good"
            case "working":
                doing = later("writing {seconds}s") if step.text else later("reading {seconds}s")
                return tr(doing, seconds=round(now - step.started)), "accent"
            case "retrying":
                wait = max(0, ceil(step.retry_at - now))
                return tr("retry in {seconds}s ({why})", seconds=wait, why=step.headline), "warn"
            case "failed":
                return term("failed"), "bad"
            case _:
                return term(step.status), "muted"


def stage_line(run: Run) -> str:
    """Where the run is, with the current phase marked. Once it has ended, how it ended."""
    if not run.is_open:
        rating = run.report.rating if run.report and run.end and run.end.scored else ""
        return rating if run.status in ("completed", "incomplete") and rating else term(run.status)
    phases = []
    for name, stages in run.spec.phases.items():
        if run.stage not in stages:
            phases.append(term(name))
        elif run.stage.abreast and run.stage is not EXPRESS:
            done, of = len(run.finished(run.stage)), len(run.steps_in(run.stage))
            phases.append(f"{_current(name)} {done}/{of}")
        else:
            phases.append(_current("council" if run.stage is COUNCIL else name))
    return " > ".join(phases)


def _current(phase: str) -> str:
    """In capitals, or in brackets where the script has none."""
    name = term(phase)
    return name.upper() if name[0].islower() else f"【{name}】"


@lru_cache(maxsize=len(DOMAINS))
def _finished(ink: Ink, headline: str, text: str, width: int) -> list[Strip]:
    bold = ink.style("text", bold=True)
    heading = [line.apply_style(bold) for line in ink.wrapped(headline, width)]
    return [*heading, Strip([]), *ink.markdown(text, width)]


@lru_cache(maxsize=len(DOMAINS))
def _streaming(ink: Ink, text: str, width: int) -> list[Strip]:
    return ink.wrapped(text, width, "muted")
