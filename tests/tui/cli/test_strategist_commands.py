import json

import pytest

from tests.support.harness import cli, json_lines

pytestmark = pytest.mark.slow


@pytest.fixture
def lifeos(vault, server):
    server.overrides["thinker"] = {"gist": "In short."}
    server.overrides["strategist"] = {"thinkers": ["Seneca"], "mode": "one-on-one"}
    return lambda *arguments: cli("--vault", vault, "--model", "openai:test-model", *arguments)


def test_by_default_it_holds_one_round_and_saves_the_entry(lifeos, vault):
    done = lifeos("strategist", "Why work?")
    assert done.returncode == 0
    assert done.stdout.count("Seneca\nthinker-work") == 2
    assert (vault / done.stdout.partition("Saved as ")[2].strip()).exists()


def test_kept_open_it_waits_for_answers(lifeos, server):
    done = lifeos("strategist", "Why work?", "--with", "kant", "--keep-open", "--json")
    assert (done.returncode, json_lines(done)[-1]["kind"]) == (0, "question_asked")
    assert "--answer TEXT" in done.stderr
    assert lifeos("runs", "resume", "last", "--answer", "For my children.").returncode == 0
    assert "For my children." in server.requests[-1].text
    assert json_lines(lifeos("runs", "resume", "last", "--json"))[-1]["status"] == "completed"


def test_a_debate_of_one_is_wrong_usage(lifeos, server):
    done = lifeos("strategist", "Why?", "--with", "Kant", "--mode", "debate")
    assert (done.returncode, server.requests) == (2, [])
    assert "a debate two" in done.stderr


def test_the_thinkers_are_listed_without_a_vault():
    listed = json.loads(cli("thinkers", "--json").stdout)
    assert (len(listed), set(listed[0])) == (82, {"name", "zh", "ja", "field", "thinks"})
    assert "东方思想\n  孔子\n" in cli("--theme", "zh-gov", "thinkers").stdout
