from engine.cabinet.kinds import WhatIf
from tests.support.harness import note, write
from tests.support.model_server import DOMAINS
from vault import records

OPTIONS = ("Lisbon | coast", "Porto", "Stay")


async def what_if(runner, base, fact="The rent is halved"):
    return await runner.settled(runner.start(WhatIf(text=fact, base=base.id)))


def marks(*scores, capped=False):
    return {
        f"option_{letter}": {"why": "A reason.", "cap_applies": capped, "score": score}
        for letter, score in zip("abc", scores, strict=False)
    }


async def test_one_fact_is_changed_and_only_the_domains_are_asked_again(runner, server):
    base = await runner.decide()
    before = runner.saved(base)
    server.requests.clear()
    server.scores["finance"] = 9
    run = await what_if(runner, base)
    assert sorted(request.role for request in server.requests) == sorted(DOMAINS)
    sent = server.asked("finance")[0].text
    assert all(part in sent for part in ("rent is halved", "finance-task", "finance-work"))
    assert "people-work" not in sent
    saved = runner.saved(run)
    assert "| CFO | 6 | 9 (+3) | finance-mover |" in saved
    assert "| CHRO | 7 | 7 | people-mover |" in saved
    assert "Before: 6.7 / 10" in saved
    assert (run.kind, run.end.composite, run.end.scored) == ("what-if", 7.2, 6)
    assert runner.saved(base) == before
    assert len(records.decisions(runner.workspace.tree)) == 2  # with the one that the vault had


async def test_a_domain_that_fails_is_not_shown_as_unmoved(runner, server):
    base = await runner.decide()
    server.faults["finance"] = ["refusal"]
    run = await what_if(runner, base)
    assert run.status == "incomplete"
    assert "| CFO | 6 | ? | refused" in runner.saved(run)
    assert "5 of 6" in run.report.rating
    await runner.settled(runner.resume(run.id))
    assert "| CFO | 6 | 6 |" in runner.saved(run)


async def test_a_decision_made_private_is_not_sent_again(runner, server, vault):
    base = await runner.decide()
    write(vault, {base.report.path: note(private="true")})
    server.requests.clear()
    run = await what_if(runner, base)
    assert (run.status, server.requests) == ("failed", [])
    assert "is private" in run.end.reason


async def test_options_are_compared_in_one_table(runner, server):
    server.overrides["weighing"] = marks(7, 5, 8)
    server.overrides["finance"] = marks(9, 5, 2, capped=True)
    run = await runner.decide("Where to live?", options=OPTIONS)
    saved = runner.saved(run)
    assert (run.kind, run.status, run.done) == ("comparison", "completed", run.total)
    assert "| Domain | Lisbon \\| coast | Porto | Stay |" in saved
    assert "| CFO | 4 | 4 | 2 |" in saved
    assert "| Overall | 6.5 | 4.8 | 4.0 |" in saved
    assert run.report.rating == "Highest at 6.5: Lisbon | coast"
    assert "C: Stay" in server.asked("planner")[0].text
    assert "people-work" not in server.asked("finance")[0].text


async def test_a_tie_is_called_a_tie_and_too_few_scores_rank_nothing(runner, server):
    server.overrides["weighing"] = marks(6, 6)
    tied = await runner.decide(options=OPTIONS[1:])
    assert tied.report.rating == "Level at 6.0: Porto, Stay"
    server.faults = dict.fromkeys(DOMAINS[:4], "refusal")
    thin = await runner.decide(options=OPTIONS[1:])
    assert (thin.status, thin.report.rating[:15]) == ("incomplete", "Too few domains")
