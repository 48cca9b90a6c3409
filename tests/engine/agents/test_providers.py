from importlib import import_module

import pytest

from engine.agents.providers.context_fit import CUT_MARK, fitted, tokens
from engine.agents.providers.endpoint import ollama_url, resolve
from engine.agents.providers.structured import report_so_far, schema_for
from engine.agents.providers.transport import ModelError
from engine.cabinet.deliberation import replies
from engine.runs import spending
from engine.runs.events import TokensSpent
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage, Prompt
from engine.workspace.settings import load_settings, save_key
from tests import ROOT
from tests.support.harness import KEY, InProcess, configure


def objects_in(node):
    if isinstance(node, dict):
        if "properties" in node:
            yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from objects_in(child)


def reply_shapes():
    for file in sorted(ROOT.glob("engine/**/briefs.py")):
        import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
    return sorted(replies.Reply.__subclasses__(), key=repr)


@pytest.mark.parametrize("shape", reply_shapes())
def test_schemas_are_in_the_strict_dialect(shape):
    schema = schema_for(shape, bound_strings=False)
    assert schema["type"] == "object"
    assert not any(word in str(schema) for word in ("$ref", "'default'", "maxLength"))
    for node in objects_in(schema):
        assert node["required"] == list(node["properties"])
        assert node["additionalProperties"] is False


def test_the_facts_and_the_report_come_before_the_score_is_chosen():
    fields = schema_for(replies.DomainReport, bound_strings=True)["properties"]
    assert (next(iter(fields)), list(fields)[-1]) == ("findings", "score")
    assert fields["score"]["enum"] == list(range(1, 11))
    assert report_so_far('{"report": "Runway is 11 mon') == "Runway is 11 mon"
    assert report_so_far("<think>{ no") == ""


@pytest.mark.parametrize("room", [200, 500, 3000])
@pytest.mark.parametrize("word", ["savings ", "貯金"])
def test_a_prompt_is_made_to_fit_and_keeps_the_question_whole(room, word):
    passages = (
        Passage("question", "Should I go?", essential=True),
        *(Passage(f"note{index}", word * 3000) for index in range(8)),
    )
    message = fitted(Prompt("finance", "Judge it.", passages), room).own
    assert tokens("Judge it.") + tokens(message) <= room
    assert "Should I go?" in message
    assert CUT_MARK in message


def test_a_prompt_that_fits_is_not_touched():
    passages = (Passage("a", "short"), Passage("b", "long " * 500))
    assert CUT_MARK not in fitted(Prompt("finance", "Judge it.", passages), 1000)[1]


def test_a_question_too_long_for_the_model_is_refused_rather_than_cut():
    with pytest.raises(ModelError, match="too long"):
        fitted(Prompt("router", "", (Passage("question", "why " * 999, essential=True),)), 500)


async def test_cost_comes_from_the_price_table_or_the_settings(vault, server):
    configure("[prices.mine]\ninput = 1\noutput = 10\n")
    own = await InProcess(vault, "openai:mine").decide()
    listed = await InProcess(vault, "anthropic:claude-haiku-4-5").decide()
    unlisted = await InProcess(vault, "openai:test-model").decide()

    assert {each.cost for each in own.spending} == {0.003}
    assert all(each.cost > 0 for each in listed.spending)
    assert spending.cost(unlisted.spending) == "unknown"


def test_a_partly_known_cost_says_so():
    def spent(cost):
        return TokensSpent(step="s", role="r", model="m", input=None, output=None, cost=cost)

    assert spending.cost([spent(0.11), spent(None)]) == "$0.11 + unknown"
    assert spending.cost([spent(0.0004)]) == "$0.0004"
    assert spending.tokens([spent(None)]) == "unknown"


async def test_a_custom_server_never_gets_the_openai_key(vault, server):
    configure(f'[providers.mine]\nbase_url = "{server.url}/v1/chat/completions"\n')
    await InProcess(vault, "mine:m").decide()
    save_key("mine", "my-own-dummy-key")
    await InProcess(vault, "mine:m").decide()
    sent = {request.headers["authorization"] for request in server.requests}
    assert sent == {"Bearer none", "Bearer my-own-dummy-key"}
    assert KEY not in str(sent)


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [("gpt", "does not name a model"), ("openai:", "does not name"), ("anthropic:m", "no key")],
)
def test_a_model_that_cannot_answer_is_refused_before_any_request(spec, complaint):
    with pytest.raises(UserError, match=complaint):
        resolve(spec, load_settings())


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9", "http://127.0.0.1:9"),
        ("[::1]:9", "http://[::1]:9"),
        ("http://localhost:9/", "http://localhost:9"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert ollama_url() == url
