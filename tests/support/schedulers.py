"""Stand-ins for systemctl, launchctl and crontab. They are all that is on the test's PATH."""

import shlex
import sys

# launchd starts a job that asks for it as soon as it is loaded, with next to no environment.
_LOAD = """
import os, plistlib, subprocess, sys
with open(sys.argv[1], "rb") as file:
    job = plistlib.load(file)
if job.get("RunAtLoad"):
    bare = {"HOME": os.environ["HOME"], "PYTHONPATH": os.path.dirname(__file__)}
    quiet = subprocess.DEVNULL
    subprocess.Popen(job["ProgramArguments"], env=bare, cwd="/", stdout=quiet, stderr=quiet)
"""
# macOS refuses such a job these folders, whatever their modes, until the user grants them.
_PRIVACY = """
import errno, os, sys
names = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents")
guarded = tuple(os.path.realpath(os.path.expanduser("~/" + it)) for it in names)
def guard(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and not isinstance(arguments[0], int):
        if os.path.realpath(os.fsdecode(arguments[0])).startswith(guarded):
            raise PermissionError(errno.EPERM, "Operation not permitted")
sys.addaudithook(guard)
"""
_PROGRAMS = {
    "systemctl": """
        case $2 in
            enable) echo on > "$d/$4";;
            disable) : > "$d/$4";;
            is-enabled|is-active) test -s "$d/$3";;
        esac""",
    "launchctl": f"""
        case "$*" in *probe|*probe.plist) job=probe;; *) job=agent;; esac
        case $1 in
            bootstrap) test ! -s "$d/$job" && echo on > "$d/$job" &&
                {shlex.quote(sys.executable)} -I -S "$d/load.py" "$3";;
            bootout) test -s "$d/$job" && : > "$d/$job";;
            print) test -s "$d/$job";;
        esac""",
    "crontab": """
        case $1 in
            -l) test -e "$d/table" || { echo "no crontab for you" >&2; exit 1; }
                /bin/cat "$d/table";;
            -) /bin/cat > "$d/table";;
        esac""",
}


class Schedulers:
    def __init__(self, folder, monkeypatch):
        self.folder, self.table = folder, folder / "table"
        folder.mkdir()
        (folder / "calls").touch()
        (folder / "load.py").write_text(_LOAD)
        (folder / "sitecustomize.py").write_text(_PRIVACY)
        for name, body in _PROGRAMS.items():
            self.put(name, body)
        monkeypatch.setenv("PATH", str(folder))

    def grant_full_disk_access(self):
        (self.folder / "sitecustomize.py").unlink()

    def put(self, name, body):
        program = self.folder / name
        program.write_text(f'#!/bin/sh\nd=${{0%/*}}\necho "{name} $*" >> "$d/calls"\n{body}\n')
        program.chmod(0o755)

    @property
    def calls(self):
        return (self.folder / "calls").read_text().splitlines()
