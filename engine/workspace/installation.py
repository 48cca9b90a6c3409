"""Where this copy was installed from, so that more of it, or another, comes from the same place."""

import json
import shlex
from base64 import urlsafe_b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from engine.workspace.errors import UserError
from engine.workspace.text import tr

NAME = "lifeos-tui"
PACKAGES = ("tui", "screens", "engine", "keybindings", "themes", "vault")
# Each extra, and a module that only it brings.
EXTRAS = {
    "research": "trafilatura",
    "semantic": "onnxruntime",
    "notion": "notion_client",
    "alerts": "apprise",
    "watch": "recurring_ical_events",
    "mcp": "mcp",
    "web": "textual_serve",
    "api": "fastapi",
    "tracing": "opentelemetry.exporter.otlp.proto.http",
    "telegram": "telegram",
    "slack": "slack_sdk",
    "discord": "discord",
    "whatsapp": "aiohttp",
}


def version() -> str:
    return distribution(NAME).version


def extras() -> list[str]:
    return list(filter(has_extra, EXTRAS))


def has_extra(extra: str) -> bool:
    try:
        return bool(find_spec(EXTRAS[extra]))
    except ModuleNotFoundError:  # the parent of a dotted name
        return False


def require_extra(extra: str) -> None:
    if not has_extra(extra):
        # Installing again drops the extras that are not named.
        wanted = [each for each in EXTRAS if each == extra or has_extra(each)]
        command = shlex.join(["uv", "tool", "install", requirement(*wanted)])
        raise UserError(
            tr("This needs the extra `{extra}`, which is not installed.", extra=extra),
            hint=tr("Install it with: {command}", command=command),
        )


def requirement(*extras: str) -> str:
    """This very version. The name alone would fetch whatever an index has under it."""
    ours = distribution(NAME)
    name = with_extras(NAME, extras)
    if not (recorded := ours.read_text("direct_url.json")):
        return f"{name}=={ours.version}"
    origin = json.loads(recorded)
    if vcs := origin.get("vcs_info"):
        return f"{name} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"{name} @ {origin['url']}"


def with_extras(name: str, extras: Sequence[str]) -> str:
    return f"{name}[{','.join(extras)}]" if extras else name


def is_from_a_file() -> bool:
    """Then `requirement` means nothing on another machine."""
    return "file://" in requirement()


def write_wheel(file: IO[bytes]) -> str:
    """Pack the running code again, and return the wheel's name.

    Nothing is built: the folder that it was installed from may have changed since, or gone.
    """
    ours = distribution(NAME)
    stem = f"{NAME.replace('-', '_')}-{ours.version}"
    contents = dict(_sources())
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        if text := ours.read_text(name):
            contents[f"{stem}.dist-info/{name}"] = text.encode()
    record = f"{stem}.dist-info/RECORD"
    rows = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in contents.items()]
    contents[record] = "".join([*rows, f"{record},,\n"]).encode()
    with ZipFile(file, "w", ZIP_DEFLATED) as wheel:
        for path, data in contents.items():
            wheel.writestr(path, data)
    return f"{stem}-py3-none-any.whl"


def _sources() -> Iterator[tuple[str, bytes]]:
    root = Path(__file__).parents[2]
    for package in PACKAGES:
        for file in sorted((root / package).rglob("*")):
            path = file.relative_to(root)
            # A checkout also holds bytecode, and hidden files that are its owner's.
            if file.is_file() and not any(it[0] == "." or it == "__pycache__" for it in path.parts):
                yield path.as_posix(), file.read_bytes()


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).rstrip(b"=").decode()
