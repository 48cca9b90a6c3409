"""A real sshd on loopback, with throwaway keys, and a home of its own for whoever logs in.

Neither it nor the client reads the machine's ~/.ssh or /etc/ssh. Every host name means 127.0.0.1.
"""

import os
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from tests import ROOT
from tests.support.harness import write

SSH = shutil.which("ssh")
SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
PLAIN_PATH = "/usr/bin:/bin"  # as a shell that is not a login shell has it


def program(file, text):
    write(file.parent, {file.name: f"#!/bin/sh\n{text}\n"})
    file.chmod(0o755)


class Sshd:
    def __init__(self, folder):
        self.folder, self.home = folder, folder / "home"
        self.home.mkdir(parents=True)
        for name in ("host", "user", "stranger"):
            keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name]
            subprocess.run(keygen, check=True)
        self.admit("user")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        settings = f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey {folder}/host
            AuthorizedKeysFile {folder}/authorized
            AuthenticationMethods publickey
            PidFile none
            StrictModes no
            UsePAM no
            PermitUserRC no
            AcceptEnv *_API_KEY
            SetEnv HOME={self.home} PATH={PLAIN_PATH}
        """
        known = f"loopback {(folder / 'host.pub').read_text()}"
        write(folder, {"sshd_config": settings, "known_hosts": known})

    def __enter__(self):
        if os.geteuid() == 0 and sys.platform == "linux":
            Path("/run/sshd").mkdir(exist_ok=True)  # empty; its service would have made it
        command = [SSHD, "-D", "-e", "-f", self.folder / "sshd_config"]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        said = ""
        while "listening" not in said:
            line = self._process.stderr.readline()
            assert line, said
            said += line
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()
        self._process.stderr.close()

    def admit(self, key):
        shutil.copy(self.folder / f"{key}.pub", self.folder / "authorized")

    def install(self, **environment):
        """This checkout, where `uv tool` would have put it."""
        environment["PYTHONPATH"] = ROOT
        words = [f"{name}={value}" for name, value in environment.items()]
        command = shlex.join(["env", *words, sys.executable, "-P", "-m", "tui"])
        program(self.home / ".local/bin/lifeos-tui", f'exec {command} "$@"')

    def client(self, port, more=""):
        """A folder for the PATH, whose `ssh` is the real one with a config of its own."""
        config = f"""
            {more}
            HostName 127.0.0.1
            Port {port}
            HostKeyAlias loopback
            UserKnownHostsFile {self.folder}/known_hosts
            GlobalKnownHostsFile none
            IdentityFile {self.folder}/user
            IdentitiesOnly yes
            IdentityAgent none
            KexAlgorithms curve25519-sha256
        """
        write(self.folder, {"ssh_config": config})
        program(self.folder / "bin/ssh", f'exec {SSH} -F {self.folder}/ssh_config "$@"')
        return self.folder / "bin"
