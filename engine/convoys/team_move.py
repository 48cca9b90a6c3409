"""A team's one move. Each is safe to repeat, and to make from two places at once."""

import time
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from engine.cabinet.runner import Runner
from engine.convoys.agents.personas import ANYONE, USER, personas
from engine.convoys.agents.task import STEP
from engine.convoys.change import changing
from engine.convoys.database import messages, tasks
from engine.convoys.kinds import PromptTask, TaskResult
from engine.convoys.letters import as_read, in_locality, letters_for, mark_read, sendable
from engine.convoys.mail import FREE_FORMS, AssignmentMail, Blocked, Delivery, HandoffMail, Mail
from engine.convoys.mailbox import LEASE, Mailbox
from engine.convoys.model import Task
from engine.convoys.plan import TITLE_CHARS
from engine.convoys.store import Convoys
from engine.convoys.task_run import outcome_of
from engine.convoys.team_notes import TeamNotes
from engine.convoys.teams import AT_WORK, Teams, in_hand
from engine.convoys.wording import standing
from engine.runs.follower import POLL_INTERVAL
from engine.runs.state import Run
from engine.workspace.errors import UsageError, UserError, explain
from engine.workspace.guards.provenance import saying
from engine.workspace.text import one_line, paragraphs, series, term, tr

REPORTS = ("work_handoff", "blocked_request")
UNANSWERED = ("result", "status")  # or two personas would thank each other for ever
SUMMARY_CHARS = 60_000

Kind = Literal["answer", "assign", "finish", "summarise", "wait"]


@dataclass(frozen=True, slots=True)
class TeamMove:
    move: Kind
    told: str


def ticks(teams: Teams, id_: int) -> Generator[TeamMove]:
    """One move each time it is asked, the last of which is to wait."""
    runner = Runner(teams.workspace)
    try:
        while (move := _Tick(teams, id_, runner).make()).move != "wait":
            yield move
        yield move
    finally:
        runner.close()


class _Tick:
    def __init__(self, teams: Teams, id_: int, runner: Runner) -> None:
        self._teams, self._team, self._runner = teams, teams.read(id_), runner
        self._store: Convoys = teams.store
        self._convoy = self._store.read(self._team.convoy) if self._team.convoy else None
        locality = self._convoy.locality if self._convoy else ""
        runner.workspace = workspace = teams.workspace.within(locality or teams.workspace.locality)
        self._mailbox = Mailbox(self._store.database, workspace)
        self._voices = [it for it in self._team.present if it in personas(workspace)]

    def make(self) -> TeamMove:
        if self._team.status == "closed":
            return TeamMove(
                "wait", tr("Team {id} is {status}.", id=self._team.id, status=term("closed"))
            )
        moves = [self._take_report, self._take_leave]
        if self._team.status in AT_WORK:
            moves += [self._answer, self._assign, self._summarise]
        move = next(filter(None, (each() for each in moves)), None)
        with suppress(UserError):  # that move may have closed it
            self._teams.ping(self._team.id, is_idle=not move)
        return move or TeamMove("wait", self._awaited())

    def _take_report(self) -> TeamMove | None:
        ours = (messages.c.form.in_(REPORTS), messages.c.convoy == self._team.convoy)
        if not self._convoy:
            return None
        return self._deal(self._team.leader, "finish", self._record, *ours)

    def _take_leave(self) -> TeamMove | None:
        def leave(mail: Delivery) -> str:
            self._teams.dismiss(self._team.id, mail.sender)
            return tr("{agent} has left the team.", agent=mail.sender)

        if self._team.status != "shutdown_requested":
            return None
        ours = (messages.c.form == "shutdown_ack", messages.c.sender.in_(self._team.present))
        return self._deal(self._team.leader, "finish", leave, *ours)

    def _answer(self) -> TeamMove | None:
        wanted = messages.c.form.in_(FREE_FORMS) & messages.c.type.not_in(UNANSWERED)
        if self._convoy and self._convoy.status != "paused":
            wanted |= (messages.c.form == "task_assignment") & (
                messages.c.convoy == self._convoy.id
            )
        here = in_locality(self._mailbox.workspace)
        moves = (
            self._deal(agent, "answer", self._respond, wanted, *here) for agent in self._voices
        )
        return next(filter(None, moves), None)

    def _assign(self) -> TeamMove | None:
        if not self._convoy:
            return None
        team = self._team
        workers = [it for it in team.present if it not in (team.leader, USER)] or [team.leader]
        with changing(self._store.database, self._convoy.id) as change:
            busy = in_hand(change.connection, change.id)
            ready = change.tasks(tasks.c.kind == "manual", tasks.c.status == "waiting")
            for task in ready if change.status == "active" else ():
                able = workers if task.agent == ANYONE else team.present.keys() & {task.agent}
                for agent in (it for it in able if it not in busy):
                    given = {"agent": agent, "attempts": task.attempts + 1, "started": time.time()}
                    change.set(tasks.c.id == task.id, status="running", **given)
                    title = task.title or one_line(task.text, TITLE_CHARS)
                    order = AssignmentMail(task.id, title, task.text, task.after)
                    mail = Mail.of(order, sender=team.leader, type="command", convoy=change.id)
                    self._mailbox.post(change.connection, mail, [agent])
                    return TeamMove(
                        "assign", tr("Gave {task} to {agent}.", task=task.id, agent=agent)
                    )
        return None

    def _summarise(self) -> TeamMove | None:
        convoy, leader = self._convoy, self._team.leader
        if not convoy or convoy.status not in ("completed", "failed"):
            return None
        key = f"team {self._team.id} convoy {convoy.id} {convoy.status} {convoy.glance.done}"
        if self._mailbox.listed(messages.c.sender == leader, messages.c.key == key):
            return None
        results = self._store.findings(convoy.id, list(convoy.tasks))
        if leader in self._voices:
            text = outcome_of(self._ask(leader, "summary", standing(convoy), results)).output
        else:
            text = paragraphs(*(f"**{it.task}**: {it.result}" for it in results))[:SUMMARY_CHARS]
        subject = f"{convoy.title} · {standing(convoy)}"
        heard = (it for each in results for it in (each.run, saying(each.result)))
        self._mailbox.workspace.provenance.shown(saying(text), (), heard)
        mail = Mail(
            sender=leader,
            subject=subject,
            body=text,
            type="result",
            convoy=convoy.id,
            key=key,
            origin="model",
        )
        self._mailbox.send(mail, [USER])
        return TeamMove("summarise", tr("{agent} has mailed you the results.", agent=leader))

    def _deal(
        self, agent: str, kind: Kind, act: Callable[[Delivery], str], *only: sa.ColumnElement[bool]
    ) -> TeamMove | None:
        """With the oldest such mail. What is wrong in itself is buried, and a failure is nacked."""
        for mail in self._mailbox.claim(agent, *only, limit=1):
            try:
                told = act(mail)
            except UsageError as error:
                self._mailbox.bury(mail.id, str(error))
                return TeamMove(kind, _dead(mail.id, error))
            except BaseException as error:
                self._mailbox.nack(mail.id, agent, str(mail.token), explain(error)[0])
                raise
            self._mailbox.ack(mail.id, agent, str(mail.token))
            return TeamMove(kind, told)
        return None

    def _record(self, mail: Delivery) -> str:
        report = mail.content
        assert isinstance(report, HandoffMail | Blocked)
        assert mail.convoy
        task, key = self._step(mail.sender, report), f"delivery {mail.id}"
        if task.is_final:
            return tr("Task {task} has already ended.", task=task.id)
        if isinstance(report, HandoffMail):
            self._store.callback(mail.convoy, task.id, "completed", key, report.summary)
            return tr("{agent} finished {task}.", agent=mail.sender, task=task.id)
        told = tr("{agent} is stuck on {task}.", agent=mail.sender, task=task.id)
        how = tr("Mark it as done or as failed, in convoy {id}.", id=mail.convoy)
        body = paragraphs(task.label, report.reason, report.needs, how)
        alarm = Mail(
            sender=mail.sender,
            subject=told,
            body=body,
            type="exception",
            convoy=mail.convoy,
            key=key,
            origin="model",
        )
        self._mailbox.send(alarm, [USER])
        self._store.callback(mail.convoy, task.id, "stalled", key)
        return told

    def _respond(self, mail: Delivery) -> str:
        agent, order = mail.recipient, mail.content
        envelope: dict[str, Any] = {"sender": agent, "convoy": mail.convoy, "origin": "model"}
        envelope["key"] = f"answer {mail.id}"
        if isinstance(order, AssignmentMail):
            if (task := self._step(agent, order)).is_final:
                return tr("Task {task} has already ended.", task=task.id)
            reply = Mail.of(self._work(mail, task), type="handoff", **envelope)
            told = tr("{agent} worked on {task}.", agent=agent, task=task.id)
        else:
            if not sendable(self._mailbox, [mail]):
                raise _private()
            text = outcome_of(self._ask(agent, "letter", as_read(mail), claim=mail)).output
            subject = tr("Re: {subject}", subject=mail.label)
            reply = Mail(body=text, subject=subject, type="result", **envelope)
            told = tr("{agent} answered {sender}.", agent=agent, sender=mail.sender)
        self._mailbox.send(reply, [mail.sender])
        return told

    def _work(self, mail: Delivery, task: Task) -> HandoffMail | Blocked:
        assert self._convoy
        source = self._convoy.source
        if source and self._mailbox.workspace.privacy.hides_file(source):
            return Blocked(task.id, str(_private()))
        before = self._store.findings(self._convoy.id, task.after)
        run = self._ask(task.agent, "assignment", task.text, before, mail)
        said, reply = outcome_of(run).output, run.steps[STEP].reply
        return (
            Blocked(task.id, said, reply["needs"]) if reply["stuck"] else HandoffMail(task.id, said)
        )

    def _step(self, agent: str, about: AssignmentMail | HandoffMail | Blocked) -> Task:
        assert self._convoy
        # Afresh: another tick may have handed it out since this one began.
        task = self._store.read(self._convoy.id, self._convoy).tasks.get(str(about.subtask_id))
        if not (
            task and task.kind == "manual" and task.agent == agent and task.status != "pending"
        ):
            raise UsageError(
                tr("{agent} was not given {task}.", agent=agent, task=about.subtask_id), hint=""
            )
        return task

    def _ask(
        self,
        agent: str,
        part: str,
        text: str,
        findings: tuple[TaskResult, ...] = (),
        claim: Delivery | None = None,
    ) -> Run:
        """A persona's turn, with the team's notes and any other mail that wants no answer."""
        notes = TeamNotes(self._mailbox.workspace, self._team).listed()
        convoy = self._convoy if part != "letter" else None
        errand = PromptTask(
            task=agent,
            text=text,
            goal=paragraphs(convoy.title, convoy.description) if convoy else self._team.name,
            source=convoy.source if convoy else None,
            findings=(
                *(TaskResult(it.stem, "a team note", it.body, it.path) for it in notes),
                *findings,
            ),
            agent=agent,
            part=part,
            origins=claim.origins if claim else (),
            letters=letters_for(self._mailbox, [agent], messages.c.type.in_(UNANSWERED)),
        )
        follower = self._runner.store.follower(self._runner.start(errand).id)
        run, renewed = follower.run, time.monotonic()
        while run.status == "running":
            if claim and time.monotonic() - renewed > LEASE / 3:
                self._mailbox.renew(claim.id, agent, str(claim.token))
                renewed = time.monotonic()
            time.sleep(POLL_INTERVAL)
            follower.poll()
        mark_read(self._mailbox, run)
        if error := outcome_of(run).error:
            raise UserError(f"{agent}: {error}", hint=tr("The next tick tries again."))
        self._mailbox.workspace.provenance.shown(saying(outcome_of(run).output), (), [run.id])
        return run

    def _awaited(self) -> str:
        team, convoy = self._team, self._convoy
        if team.status == "shutdown_requested":
            held = [agent for agent in team.present if agent != team.leader]
        else:
            held = [it.agent for it in team.members if it.task]
        for mail in self._mailbox.dead_letters():
            if (
                mail.recipient in held
                and mail.form == "task_assignment"
                and mail.convoy == team.convoy
            ):
                return _dead(mail.id, mail.reason)
        if held:
            return tr("Waiting for {agents}.", agents=series(held))
        for task in convoy.tasks.values() if convoy else ():
            if task.status == "stalled":
                return tr("{task} waits for you. Your mailbox says why.", task=task.id)
        if convoy and not convoy.is_final:
            return tr("Nothing to hand out. Its convoy: {standing}", standing=standing(convoy))
        return tr("Nothing to do.")


def _dead(delivery: int, reason: object) -> str:
    return tr("Delivery {id} is a dead letter. {reason}", id=delivery, reason=reason)


def _private() -> UsageError:
    return UsageError(tr("It quotes a private note, so no model was given it."), hint="")
