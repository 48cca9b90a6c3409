"""Where our own files live. None of them is inside a vault."""

import hashlib
from pathlib import Path

import platformdirs

APP = "lifeos-tui"


def config_folder() -> Path:
    return platformdirs.user_config_path(APP)


def state_folder() -> Path:
    return platformdirs.user_state_path(APP)


def data_folder() -> Path:
    return platformdirs.user_data_path(APP)


def cache_folder() -> Path:
    return platformdirs.user_cache_path(APP)


def for_vault(base: Path, vault: Path) -> Path:
    """A vault's own corner of `base`. Two vaults may share a name, so the path is hashed in."""
    return base / "vaults" / f"{vault.name[:40]}-{hashlib.sha256(bytes(vault)).hexdigest()[:12]}"


def made_private(folder: Path) -> Path:
    """Create `folder` so that only its owner can enter it, or any parent made on the way."""
    if not folder.is_dir():
        made_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


async def names_in(folder: Path) -> list[str]:
    """For a loop, which a long listing would stall."""
    import aiofiles.os

    try:
        return await aiofiles.os.listdir(folder)
    except OSError:
        return []
