import pytest

from engine.convoys import plan as plans
from engine.convoys import wording
from engine.convoys.plan import PlanError, check_graph, parse_plan, read_plan
from engine.workspace.errors import UserError
from tests.support.convoying import chain, manual, plan

GOOD = 'title = "T"\n[[task]]\nid = "a"\ncommand = """\necho 1\necho 2"""\n[[task]]\nid = "b"\n'


@pytest.mark.parametrize(
    ("rest", "named"),
    [
        ('manual = "x"\nafter = ["b"]', "cycle: b > b"),
        ('manual = "x"\nafter = ["nobody"]', "'b' is after 'nobody'"),
        ('manual = "x"\n[[task]]\nid = "a"\nmanual = "y"', "'a' is used twice"),
        ("", "'b': it needs exactly one"),
        ('manual = "x"\nprompt = "y"', "'b': it needs exactly one"),
        ('comand = "x"', "'b': .*`comand`"),
        ('command = " "', "'b': `command` is empty"),
        ('command = "ls\\r\\u001b[2K"', "'b': .*control character"),
        ('command = "x"\ntimeout = 0', "'b': .*timeout"),
        ('command = "x"\nretries = 21', "'b': .*retries"),
        ('command = "x"\nretries = 1\nrepeatable = false', "'b': `retries`"),
        ('manual = "x"\n[[task]]\nmanual = "y"', "task 3: .*`id`"),
        ("manual = ", "not TOML"),
    ],
)
def test_a_bad_plan_is_refused_naming_the_task(rest, named):
    with pytest.raises(PlanError, match=named):
        check_graph(parse_plan(GOOD + rest).tasks)


@pytest.mark.slow
def test_nothing_is_kept_of_a_plan_that_is_refused(convoys):
    with pytest.raises(PlanError, match=r"'b': .*no job 'nap'"):
        convoys.create(plan(a="true", b={"job": "nap"}))
    assert convoys.listed() == []
    id_ = convoys.create(plan(a="true"))
    with pytest.raises(PlanError, match="cycle"):
        convoys.add(id_, plan(b=manual("a"), c=manual("d"), d=manual("c")).tasks)
    assert list(convoys.read(id_).tasks) == ["a"]


def test_a_plan_saved_on_windows_reads_the_same(tmp_path):
    text = GOOD + 'manual = true\nafter = "a"\n'
    (tmp_path / "p.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_plan(tmp_path / "p.toml") == parse_plan(text)
    assert parse_plan(text).tasks[1].after == ("a",)


def test_a_plan_has_limits(monkeypatch):
    monkeypatch.setattr(plans, "MAX_TASKS", 3)
    check_graph(chain(3, manual=True).tasks)
    with pytest.raises(PlanError, match="at most 3"):
        check_graph(chain(4, manual=True).tasks)
    plan(a="x" * plans.MAX_TEXT_BYTES)
    with pytest.raises(PlanError, match="over 100 KB"):
        plan(a="x" * (plans.MAX_TEXT_BYTES + 1))
    with pytest.raises(UserError, match="format 2"):
        parse_plan("format = 2\nnovelty = true")


def test_the_graph_draws_each_task_under_what_it_waits_for(convoys):
    written = plan(end=manual("b", "c", "d"), a=manual(), b=manual("a"), c=manual("a"), d=manual())
    assert wording.drawn(convoys.read(convoys.create(written)).tasks) == [
        ("a", "@    "),
        ("b", "├─@  "),
        ("c", "@ │  "),
        ("d", "│ │ @"),
        ("end", "@─┴─╯"),
    ]
    wide = {f"t{n}": manual() for n in range(50)}
    drawing = wording.drawn(convoys.read(convoys.create(plan(**wide, end=manual(*wide)))).tasks)
    assert drawing[-1] == ("end", "@" + "─┴" * (wording.MAX_LANES - 2) + "─╯")
