"""Through the real ssh, to a real sshd on loopback."""

import json
import shutil
import sys
import termios
import tomllib
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from engine.workspace import installation
from tests.benchmarks.terminal import Terminal
from tests.support.harness import KEY, cli, command, configure, write
from tests.support.sshd import ROOT, program
from vault.locks import is_held

pytestmark = pytest.mark.slow

AWKWARD = 'it\'s "my" $HOME `x` \\ ! 笔记'
RESTORED = ["\x1b[?1049l", "\x1b[?25h", "\x1b[?2004l", "\x1b[?1000l", "\x1b[?1003l"]
# Takes the screen as a console does, and holds it until it is sent a line.
TAKES_THE_SCREEN = r"printf '\033[?1049h\033[?25lready'; read line"


class Seat(Terminal):
    """Remembers all that it was sent, so that nothing is missed between two waits."""

    def __init__(self, *arguments):
        self.shown = b""
        super().__init__(command(*arguments), (100, 30))

    def sees(self, *texts):
        """Since the last time."""
        while not all(text.encode() in self.shown for text in texts):
            assert self._read(60), f"{texts} never appeared in {self.shown[-2000:]}"
        self.shown = self.shown[max(self.shown.find(text.encode()) for text in texts) + 1 :]

    @property
    def echoes_keys(self):
        return bool(termios.tcgetattr(self._master)[3] & termios.ECHO)

    def exit_code(self):
        return self._process.wait(60)

    def _read(self, timeout):
        self.shown += (data := super()._read(timeout))
        return data


@pytest.fixture
def seat():
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(Seat(*arguments))


def test_a_command_works_on_the_vault_there_whatever_its_path(sshd, relay, vault):
    there = shutil.move(vault, sshd.home / AWKWARD)
    sshd.install()
    done = cli("--vault", f"box:~/{AWKWARD}", "capture", "-", input="from stdin ☕")
    assert done.returncode == 0
    assert ["from stdin ☕" in it.read_text() for it in there.glob("inbox/*.md")] == [True]


def test_stdout_is_the_commands_alone_and_so_is_the_exit_code(sshd, far):
    far("printf 'data\\n'; echo progress >&2; exit 2")
    chatter = "echo Welcome; printf 'no line break'\n"
    write(sshd.home, {".bashrc": chatter, ".zshenv": chatter})
    done = cli("--vault", "box:n", "status")
    assert (done.stdout, done.returncode) == ("data\n", 2)
    assert "progress" in done.stderr


def test_the_day_theme_and_locality_go_along_and_no_key_does(sshd, relay, echoed, server):
    sshd.client(relay.port, "SendEnv *\nForwardAgent yes\nRemoteCommand true\nRequestTTY force")
    configure(
        'vault = "far"\ntheme = "en-roman"\nlocality = "work"\ntimezone = "Asia/Tokyo"\n'
        'model = "local:only-here"\nvaults = {far = "box:a:b"}'
    )
    words, variables, stdin = echoed("ask", "--", "--help", input="piped")
    assert words == ["--vault=./a:b", "--theme=en-roman", "--locality=work", "ask", "--", "--help"]
    assert (variables["TZ"], stdin) == ("JST-9", "piped")
    assert KEY not in json.dumps(variables)


def test_a_file_argument_that_exists_here_is_said_to_mean_one_there(far):
    far("true")
    Path("paper.md").touch()
    assert "paper.md means a file on box" in cli("--vault", "box:", "ingest", "paper.md").stderr


def test_a_host_that_starts_with_a_dash_never_reaches_ssh(relay):
    assert (cli("--vault=-v:n", "status").returncode, relay.connections) == (2, 0)


def test_a_refused_login_is_tried_once(sshd, relay, seat):
    sshd.admit("stranger")
    console = seat("--vault", "box:n")
    console.sees("Could not log in to box", "Permission denied")
    assert (console.exit_code(), relay.connections) == (1, 1)


def test_a_command_that_loses_the_link_fails_and_is_not_repeated(relay, far, seat):
    far("echo begun; read line")
    headless = seat("--vault", "box:n", "undo")
    headless.sees("begun")
    relay.cut()
    headless.sees("The link to box was lost")
    assert (headless.exit_code(), relay.connections) == (1, 1)


def test_reconnecting_backs_off_through_an_outage_and_stops_at_a_refusal(sshd, relay, far, seat):
    far(TAKES_THE_SCREEN)
    console = seat("--vault", "box:n")
    console.sees("ready")
    relay.down = True
    relay.cut()
    console.sees("Reconnecting in 1 s")
    console.sees("Reconnecting in 2 s")
    sshd.admit("stranger")
    relay.down = False
    console.sees("Could not log in to box")
    assert (console.exit_code(), relay.connections) == (1, 3)


def test_a_console_killed_there_gives_the_terminal_back_and_is_not_restarted(relay, far, seat):
    far(f"{TAKES_THE_SCREEN}; kill -KILL $$")
    console = seat("--vault", "box:n")
    console.sees("ready")
    console.type("\r")
    console.sees(*RESTORED)
    assert (console.exit_code(), relay.connections) == (137, 1)


def test_a_link_cut_at_three_of_six_domains_loses_nothing(sshd, relay, seat, vault, server):
    shutil.move(vault, sshd.home / "brain")
    sshd.install(OPENAI_BASE_URL=f"{server.url}/v1", OPENAI_API_KEY=KEY)
    the_rest = server.hold("execution", "governance", "infra")
    console = seat("--vault", "box:brain", "--model", "openai:m")
    console.sees("box:~/brain", "late")
    console.type("/locality work\r/decide Leave?\r")
    console.sees("our answer")
    console.type("/go\r")
    console.sees("people-hea", "finance-hea", "growth-hea")
    console.type("half a αβγ")
    console.sees("γ")
    (visit,) = sshd.home.rglob("visits/*.pid")
    first = visit.read_text()

    relay.down = True
    relay.cut(server_notices=False)
    console.sees(*RESTORED, "Reconnecting")
    assert console.echoes_keys
    relay.down = False
    console.sees("box:~/brain · work", "3/6", "growth-hea", "half a αβγ")
    assert is_held(visit)
    assert visit.read_text() != first
    the_rest.set()
    console.sees("Saved as")
    console.type("\x11")
    console.sees("\x1b[?1049l")

    assert console.exit_code() == 0
    assert len(server.asked("domain")) == 6
    assert len(list(sshd.home.glob("brain/_meta/decisions/*.md"))) == 1


@pytest.fixture
def installer(sshd, relay):
    """Stands in for uv, which would need an index. It unpacks the wheel, and runs what it held."""
    unpacked, launcher = sshd.home / "unpacked", sshd.home / ".local/bin/lifeos-tui"
    program(sshd.home / "launcher", f'PYTHONPATH={unpacked} exec {sys.executable} -P -m tui "$@"')
    program(
        sshd.home / ".local/bin/uv",
        f'echo "$@" >> {sshd.home}/asked; echo Resolved; for last do :; done\n'
        f'{sys.executable} -m zipfile -e "${{last%%[*}}" {unpacked} &&'
        f" cp {sshd.home}/launcher {launcher}",
    )
    return sshd.home / "asked"


def test_with_no_terminal_installing_takes_the_flag(sshd, installer, vault):
    shutil.move(vault, sshd.home / "n")
    refused = cli("--vault", "box:n", "search", "-")
    assert (refused.returncode, "--install" in refused.stderr) == (1, True)
    assert not installer.exists()

    done = cli("--vault", "box:n", "--install", "search", "-", input="clause\n")
    assert json.loads(done.stdout)[0]["path"] == "projects/shop/tasks/lease.md"
    assert f"./lifeos_tui-{installation.version()}-py3-none-any.whl" in installer.read_text()


def test_on_a_terminal_installing_is_offered(sshd, installer, seat):
    program(sshd.home / "launcher", "echo running")
    console = seat("--vault", "box:n")
    console.sees("Install version")
    assert not installer.exists()
    console.type("y\n")
    console.sees("running")
    assert console.exit_code() == 0


def test_a_failed_installation_is_not_taken_for_one(sshd, relay):
    program(sshd.home / ".local/bin/uv", "echo No space left >&2; exit 1")
    done = cli("--vault", "box:n", "--install", "status")
    assert (done.returncode, done.stdout) == (1, "")
    assert "No space left\nThe installation on box failed" in done.stderr


def test_the_wheel_holds_every_package_and_no_bytecode(tmp_path):
    with (tmp_path / "wheel").open("wb") as file:
        installation.write_wheel(file)
    names = zipfile.ZipFile(file.name).namelist()
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    tops = {name.partition("/")[0] for name in names if "dist-info" not in name}
    assert tops == set(build["targets"]["wheel"]["packages"])
    assert not [name for name in names if name.endswith(".pyc")]


def test_doctor_reports_on_the_link_and_on_the_vault_there(sshd, relay, vault):
    def levels():
        found = json.loads(cli("--vault", "box:n", "doctor", "--json").stdout)
        return {each["check"]: each["level"] for each in found}

    write(shutil.move(vault, sshd.home / "n"), {"a.md": "[[nowhere]]"})
    assert levels() == {"ssh": "red", "terminal": "green"}
    sshd.install()
    assert levels().items() >= {"ssh": "green", "links": "yellow"}.items()
    assert not (sshd.home / ".local/state").exists()
