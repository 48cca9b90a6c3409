"""Launch, key echo and memory beside two other Textual chat clients, each in its own environment.

It installs them from PyPI.
"""

import subprocess
from statistics import median

from engine.cabinet import sample
from tests.benchmarks.console import KEYS
from tests.benchmarks.terminal import Terminal
from tests.support.harness import command, today, write

SIZE = (80, 24)
LAUNCHES = 5
OTERM, ELIA = "oterm==0.26.1", "elia-chat==1.10.0"
# Without a saved chat, oterm opens on a page that has no input.
A_CHAT_FOR_OTERM = """
import asyncio
from oterm.store.store import Store
from oterm.types import ChatModel
async def save():
    await (await Store.get_store()).save_chat(ChatModel(name="bench", model="m"))
asyncio.run(save())
"""


def measure(folder, server):
    write(vault := folder / "vault", sample.vault_notes(today()))
    write(folder, {"DATA/oterm/config.json": '{"splash-screen": false}'})
    # Both look for news on the web as they start. A proxy on loopback refuses them at once.
    offline = {"HTTPS_PROXY": server.url, "https_proxy": server.url, "OLLAMA_URL": server.url}
    offline |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "XDG_DATA_HOME": str(folder / "DATA")}
    offline |= {"OPENAI_API_BASE": f"{server.url}/v1"}
    oterm, elia = (installed(folder, each) for each in (OTERM, ELIA))
    with Terminal([oterm / "python", "-c", A_CHAT_FOR_OTERM], SIZE, **offline) as saving:
        saving.process.wait()

    server.answers["triage"] = lambda _: {"route": "answer"}
    ours = figures(command("--vault", vault, "--model", "openai:m"), "late", "\r", offline)
    peers = {
        "oterm": ([oterm / "oterm"], "bench", "\r"),
        "elia": ([elia / "elia"], "message", "\n"),
    }
    for name, program in peers.items():
        for what, theirs in figures(*program, offline).items():
            basis = f"{ours[what]:.2f} against {theirs:.2f}"
            yield f"{what} / {name}'s", ours[what] / theirs, 1, basis


def installed(folder, requirement):
    home = folder / requirement
    subprocess.run(["uv", "venv", "--quiet", home], check=True)
    install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", home]
    subprocess.run([*install, requirement], check=True)
    return home / "bin"


def figures(arguments, sign, send, variables):
    launches = []
    for _ in range(LAUNCHES):
        with Terminal(arguments, SIZE, **variables) as program:
            launches.append(program.wait_for(sign) - program.began)
    with Terminal(arguments, SIZE, **variables) as program:
        program.wait_for(sign)
        program.rate(3)
        echo = median(program.echoes(KEYS))
        program.type("Hello")
        program.rate(0.5)
        program.type(send)
        program.wait_for("-work")
        program.rate(3)
        family = [program.process, *program.process.children(recursive=True)]
        return {
            "launch, s": median(launches),
            "idle key echo, ms": echo,
            "all processes after one answer, MB": sum(it.memory_info().rss for it in family) / 1e6,
        }
