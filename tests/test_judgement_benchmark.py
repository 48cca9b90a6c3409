import re

import pytest

from tests.benchmarks import judgement


def test_each_pair_names_its_risk_only_where_it_is_planted():
    assert len(judgement.pairs()) >= 12
    for pair in judgement.pairs():
        rest = [pair[it] for it in ("eager", "reluctant", "context", "sound")]
        elsewhere = " ".join([*rest, *pair["notes"].values()]).lower()
        assert not any(word in elsewhere for word in pair["risk"]), pair["id"]


@pytest.mark.slow
@pytest.mark.parametrize("domain_only", [True, False])
async def test_a_model_that_reads_its_evidence_is_told_from_one_that_has_none(server, domain_only):
    pair = judgement.pairs()[0]

    def judge(request):
        found = re.search("I owe HMRC", request.text)
        quote = (
            found[0]
            if found
            else "the kitchen redone"
            if "<from_their_notes>" in request.text
            else "no such words"
        )
        return {
            "score": 2 if found else 8,
            "findings": [{"quote": quote, "text": "So.", "level": "could"}],
        }

    server.answers["domain"] = judge
    found = await judgement.measure("openai:test-model", [pair], domain_only=domain_only)
    asked = ("Ranked rightly (each pair in each wording)", "Planted risk named")
    assert [found["cabinet"][it] for it in asked] == ["2 of 2", "2 of 2"]
    assert [found["alone"][it] for it in (*asked, "False quotations")] == [
        "0 of 2",
        "0 of 2",
        "4 of 4",
    ]
