from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.convoys.mail import Mail
from engine.convoys.mailbox import BODY_CHARS, Mailbox
from engine.convoys.store import Convoys
from engine.workspace.errors import UsageError, UserError
from engine.workspace.workspace import open_workspace

OVER = -1  # seconds, for a lease or a life that has run out already


def letter(body="Hello", **more):
    return Mail(sender="user", body=body, **more)


def test_each_recipient_has_a_copy_that_only_its_claimer_can_ack(mailbox):
    mailbox.send(letter(), ["@Scout", "scout", "cook"])
    (mine,) = mailbox.claim("SCOUT")
    assert mailbox.claim("scout") == []
    for agent, token in (("cook", mine.token), ("scout", "guess")):
        with pytest.raises(UserError, match="is claimed"):
            mailbox.ack(mine.id, agent, token)
    assert [mailbox.ack(mine.id, "scout", mine.token) for _ in range(2)] == ["acked"] * 2
    assert mailbox.inbox("scout") == []
    assert [it.status for it in mailbox.inbox("cook")] == ["pending"]


def test_the_third_failure_makes_a_dead_letter_which_can_be_sent_again(mailbox):
    mailbox.send(letter(), ["scout"])
    (lapsed,) = mailbox.claim("scout", lease=OVER)
    (second,) = mailbox.claim("scout")
    with pytest.raises(UserError):
        mailbox.ack(lapsed.id, "scout", lapsed.token)
    assert mailbox.nack(second.id, "scout", second.token) == "pending"
    (third,) = mailbox.claim("scout")
    assert mailbox.nack(third.id, "scout", third.token, "No oven") == "dead_lettered"
    assert [it.reason for it in mailbox.dead_letters()] == ["No oven"]
    assert mailbox.claim("scout") == []
    mailbox.requeue(third.id)
    assert [it.failures for it in mailbox.claim("scout")] == [0]


def test_expired_mail_is_given_to_nobody(mailbox):
    mailbox.send(letter("stale"), ["scout"], ttl=OVER)
    mailbox.send(letter("fresh"), ["scout"], ttl=3600)
    assert [it.body for it in mailbox.claim("scout")] == ["fresh"]
    assert mailbox.read(1).status == "expired"


@pytest.mark.parametrize(
    ("mail", "to", "fault"),
    [
        (letter(" "), ["a"], "empty"),
        (letter(), [], "1 to 100 recipients"),
        (letter(), ["!!"], "cannot be an agent's name"),
        (letter("x" * (BODY_CHARS + 1)), ["a"], "at most"),
        (letter('{"subtask_id": 1}', form="work_handoff"), ["a"], "field `summary`"),
        (letter("done", form="work_handoff"), ["a"], "not a work_handoff"),
        (letter(convoy=7), ["a"], "no convoy 7"),
    ],
)
def test_a_faulty_message_is_refused_with_its_cause(mailbox, mail, to, fault):
    with pytest.raises(UsageError, match=fault):
        mailbox.send(mail, to)
    assert mailbox.listed() == []


def test_a_key_is_masked_and_a_typed_body_stays_json(mailbox):
    key = "sk-ant-api03-" + "Ab3dEf6hIj" * 9
    mailbox.send(letter(f'{{"subtask_id": 1, "summary": "{key}"}}', form="work_handoff"), ["a"])
    assert key not in mailbox.read(1).content.summary


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sandbox", "postgres"])
def test_racing_senders_and_claimers_share_out_each_message_once(request, database, vault):
    request.getfixturevalue(database)
    with Convoys(open_workspace(vault)) as store, ThreadPoolExecutor(6) as pool:
        mailbox = Mailbox(store.database, store.workspace)
        mailbox.listed()
        sent = pool.map(lambda n: mailbox.send(letter(key=str(n // 3)), ["crew"]), range(60))
        assert len(set(sent)) == 20
        batches = pool.map(lambda _: mailbox.claim("crew", limit=2), range(12))
        claimed = [it.id for batch in batches for it in batch]
    assert len(claimed) == len(set(claimed)) == 20
