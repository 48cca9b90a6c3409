"""Opening a session with the thinkers, and changing who is in it."""

from engine.cabinet.kinds import StrategistTalk
from engine.cabinet.strategist.company import changed
from engine.cabinet.strategist.talk import company_of
from engine.runs.state import Run
from engine.workspace.text import tr
from screens.dialogs.strategist import ThinkerPicker
from tui.app import Console
from tui.flows import flow


@flow
async def strategist(app: Console, topic: str = "") -> None:
    if _session(app):
        app.decline(
            tr("The thinkers are here already."), tr("/with changes them, and /go ends the talk.")
        )
    elif seating := await app.answer_to(ThinkerPicker(app.look.language, topic)):
        names = seating.company.names if seating.company else ()
        app.conversation.start(
            StrategistTalk(text=seating.topic, thinkers=names, mode=seating.mode, keep_open=True)
        )
        app.come_back()


@flow
async def reseat(app: Console, words: str = "") -> None:
    run = _session(app)
    if not run or run.status != "waiting":
        app.decline(
            tr("No thinkers are waiting for you."),
            tr("Let the round finish.") if run else tr("Begin with /strategist."),
        )
        return
    if words:
        answer = f"/with {words}"
        changed(company_of(run), answer)  # so that a slip is refused here, and ↑ can mend it
    else:
        picker = ThinkerPicker(app.look.language, run.title, company_of(run))
        seating = await app.answer_to(picker)
        if not (seating and seating.company):
            return
        answer = seating.company.command
    app.conversation.resume(run, answer=answer)
    app.come_back()


def _session(app: Console) -> Run | None:
    runs = (run for run in app.conversation.runs if run.spec.takes_replies)
    return next((run for run in runs if run.is_open), None)
