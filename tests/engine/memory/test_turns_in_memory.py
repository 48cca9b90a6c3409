from engine.runs.requests import Ask, Turn
from engine.runs.store import RunStore


async def test_runs_that_repeat_a_turn_hold_one_copy_of_it(runner, server):
    server.answers["triage"] = lambda _: {"route": "answer"}
    history = (Turn("How is the oven?", "It takes 40 loaves."),)
    for _ in range(2):
        await runner.settled(runner.start(Ask(text="And the lease?", history=history)))
    (one,), (other,) = (run.request.history for run in RunStore(runner.workspace.state).recent())
    assert one.answered is other.answered
