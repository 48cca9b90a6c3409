from pkgutil import resolve_name

import pytest

from engine.rules.approvals.approval import APPROVALS, CONSENTS
from engine.rules.approvals.queue import Approvals
from engine.runs.kinds import KINDS
from engine.runs.requests import REQUESTS
from engine.runs.store import RunStore
from engine.upkeep.jobs.built_in import JOBS
from engine.workspace.workspace import open_workspace


def test_every_request_has_a_kind_and_every_named_function_exists():
    assert set(REQUESTS.members()) == {kind.request for kind in KINDS.values()}
    named = [name for it in KINDS.values() for name in (it.handler, it.adapts_workspace) if name]
    named += [job.run for job in JOBS if isinstance(job.run, str)]
    assert all(callable(resolve_name(name)) for name in named)


@pytest.mark.parametrize(("family", "method"), [(APPROVALS, "make"), (CONSENTS, "answer")])
def test_every_tag_that_can_wait_has_a_class_that_acts_on_it(family, method):
    owners = {getattr(each, method).__qualname__.partition(".")[0] for each in family.members()}
    assert owners
    assert owners.isdisjoint({"Approval", "Consent"})


@pytest.mark.parametrize("record", ['{"type":"later","edit":"later"}', "{}", "7"])
def test_a_record_of_no_known_kind_is_reported_as_damaged(vault, record):
    workspace = open_workspace(vault)
    for folder, name, text in (
        ("runs", "r.jsonl", f'"kind":"run_started","run_id":"r","request":{record},"theme":"x"'),
        ("approvals", "p.json", f'"id":"p","title":"T","source":"s","edits":[{record}]'),
    ):
        (workspace.state / folder).mkdir(parents=True, exist_ok=True)
        (workspace.state / folder / name).write_text(f'{{"format":1,"model":null,{text}}}\n')
    store = RunStore(workspace.state)
    waiting, problems = Approvals(workspace).read()
    assert (store.recent(), list(store.problems), waiting, len(problems)) == ([], ["r"], [], 1)
