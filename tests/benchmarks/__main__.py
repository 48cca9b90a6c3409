"""Each benchmark yields (what, value, budget or None, basis), and this judges them."""

import os
import platform
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.harness import KEY
from tests.support.model_server import ModelServer

# Modules with a `measure`.
BENCHMARKS = (
    *("deliberation", "console", "endurance", "index", "session", "recall", "hooks", "remote"),
    *("api", "scanning", "importing", "budget", "convoys", "evidence", "peers"),
)


def main():
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    missed = 0
    for name in sys.argv[1:] or BENCHMARKS:
        measure = import_module(f"tests.benchmarks.{name}").measure
        with TemporaryDirectory() as folder, ModelServer() as server:
            os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
            os.environ |= {
                f"XDG_{kind}_HOME": f"{folder}/{kind}" for kind in ("CONFIG", "STATE", "CACHE")
            }
            os.environ |= {
                "OPENAI_BASE_URL": f"{server.url}/v1",
                "ANTHROPIC_BASE_URL": server.url,
                "LIFEOS_EMBEDDINGS": "none",
                "OPENAI_API_KEY": KEY,
                "ANTHROPIC_API_KEY": KEY,
            }
            for what, value, budget, basis in measure(Path(folder), server):
                verdict = "" if budget is None else "ok" if value <= budget else "OVER"
                missed += verdict == "OVER"
                limit = "" if budget is None else f"budget {budget:g}"
                print(f"{verdict:4} {what:52} {value:7.2f}  {limit:12} {basis}", flush=True)
    return bool(missed)


sys.exit(main())
