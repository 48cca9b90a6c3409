import json
import os
import sys

import pytest

from tests.support.harness import cli
from tests.support.relay import Relay
from tests.support.sshd import SSH, SSHD, Sshd, program

# Stands in for the copy over there, and prints what reached it.
ECHO = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ), sys.stdin.read()]))"


@pytest.fixture
def sshd(tmp_path):
    if not (SSH and SSHD):
        pytest.skip("OpenSSH's client and server are not both installed")
    with Sshd(tmp_path / "sshd") as sshd:
        yield sshd


@pytest.fixture
def relay(sshd, monkeypatch):
    """Every `ssh` of the test goes through it."""
    with Relay(sshd.port) as relay:
        monkeypatch.setenv("PATH", f"{sshd.client(relay.port)}:{os.environ['PATH']}")
        yield relay


@pytest.fixture
def far(sshd, relay):
    """Makes lifeos-tui over there a shell script."""
    return lambda text: program(sshd.home / ".local/bin/lifeos-tui", text)


@pytest.fixture
def echoed(far):
    """The arguments, variables and stdin that a command line here gives the copy there."""
    far(f"exec {sys.executable} -S -c '{ECHO}' \"$@\"")
    return lambda *arguments, **how: json.loads(cli(*arguments, **how).stdout)
