"""The token formats that detect-secrets knows.

Importing it loads `requests`, which takes half the time that a coding agent's prompt may wait. So
the hooks keep its patterns in the cache, under a name that changes with every installation of it.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from engine.workspace.folders import cache_folder, made_private
from vault.atomic import write_private

_SKIPPED_DETECTORS = {
    # These do not find a token: an address, a key's first line alone, any word that begins "AP".
    *("IPPublicDetector", "PrivateKeyDetector", "ArtifactoryDetector"),
    # These take seconds on some long lines. Our own patterns cover them.
    *("OpenAIDetector", "JwtTokenDetector", "NpmDetector"),
    *("CloudantDetector", "IbmCloudIamDetector", "IbmCosHmacDetector", "SoftlayerDetector"),
    "TelegramBotTokenDetector",  # it takes a timestamp, a colon and a UUID for a token
}


def denylist() -> list[re.Pattern[str]]:
    return _kept() or _from_the_library()


def keep() -> None:
    """Only the hooks need the speed, so nothing else leaves a file."""
    if not _kept():
        patterns = [(each.pattern, each.flags) for each in _from_the_library()]
        with suppress(OSError):
            made_private(_file().parent)
            write_private(_file(), json.dumps(patterns).encode())


def _kept() -> list[re.Pattern[str]]:
    try:
        return [re.compile(text, flags) for text, flags in json.loads(_file().read_bytes())]
    except (OSError, ValueError, TypeError, re.error):
        return []


def _file() -> Path:
    spec = find_spec("detect_secrets")
    origin = Path(str(spec and spec.origin))
    key = repr((origin, origin.stat().st_ctime_ns, sorted(_SKIPPED_DETECTORS)))
    return cache_folder() / "patterns" / hashlib.sha256(key.encode()).hexdigest()[:16]


def _from_the_library() -> list[re.Pattern[str]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    detectors: Iterable[type] = get_mapping_from_secret_type_to_class().values()
    return [
        pattern
        for detector in detectors
        if issubclass(detector, RegexBasedDetector) and detector.__name__ not in _SKIPPED_DETECTORS
        for pattern in detector().denylist
    ]
