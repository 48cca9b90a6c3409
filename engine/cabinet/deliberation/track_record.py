"""How the user's plans have really gone, once there is enough of that to go by."""

from statistics import median

from engine.agents.brief import Passages
from engine.workspace import threads
from engine.workspace.guards.prompt import Passage
from engine.workspace.workspace import Workspace
from vault import records
from vault.threads.tripwires import answers_in

ENOUGH, LATEST = 10, 200  # tasks


def track_record(workspace: Workspace) -> Passages:
    """Only what a model may see is counted."""
    privacy, lines = workspace.privacy, []
    done = [
        it
        for it in threads.read(workspace, everything=True).resolved
        if it.done and it.due and it.status == "done"
    ]
    done = sorted(done, key=lambda it: str(it.done))[-LATEST:]
    shown = {it.path for it in privacy.public(map(workspace.tree.note, {it.path for it in done}))}
    late = [(it.done - it.due).days for it in done if it.path in shown and it.done and it.due]
    if len(late) >= ENOUGH:
        over = [it for it in late if it > 0]
        by = f", by a median of {median(over):g} days" if over else ""
        lines.append(
            f"- Of their last {len(late)} dated tasks, {len(over)} were finished late{by}."
        )
    notes = privacy.public(
        it for it in records.decisions(workspace.tree) if "[tripwire::" in it.text
    )
    if (wires := answers_in(notes)).are_enough:
        lines.append(
            f"- Of {wires.answered} tripwires, {wires.expected:.0f} were expected "
            f"and {wires.happened} happened."
        )
    return (Passage("their_record", "\n".join(lines)),) if lines else ()
