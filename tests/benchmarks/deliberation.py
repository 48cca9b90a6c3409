"""How much time the engine adds to the model's own, seen from the server's side."""

from engine.cabinet import sample
from tests.support.harness import cli, today, write

QUESTION = "Should I leave my job?"  # long enough to quote, or there is too little for a council


def measure(folder, server):
    write(folder / "vault", sample.vault_notes(today()))
    server.words_per_second, server.padding = 100, 150
    for provider in ("openai", "anthropic"):
        server.requests.clear()
        server.vetoes, server.scores["governance"] = 1, 2
        done = cli("--vault", folder / "vault", "--model", f"{provider}:m", "decide", QUESTION)
        assert done.returncode == 0, done.stderr

        busy, domains = in_flight(server.requests), server.asked("domain")
        slowest = max(each.end - each.start for each in domains)
        basis = f"{len(server.requests)} requests, {busy:.1f} s in flight"
        yield f"{provider}: whole run / time in flight", span(server.requests) / busy, 1.05, basis
        yield (
            f"{provider}: six domains / the slowest",
            span(domains) / slowest,
            1.05,
            f"{slowest:.2f} s",
        )

    server.requests.clear()
    server.scores["governance"] = 6
    cli("--vault", folder / "vault", "--model", "openai:m", "decide", QUESTION).check_returncode()
    yield "no veto or council: round trips in a row", in_a_row(server.requests), 6, ""
    yield (
        "no veto or council: whole run / time in flight",
        span(server.requests) / in_flight(server.requests),
        1.05,
        "",
    )


def in_a_row(requests):
    """The longest chain in which each request began after the one before had ended."""
    count, free = 0, 0
    for each in sorted(requests, key=lambda each: each.end):
        if each.start >= free:
            count, free = count + 1, each.end
    return count


def span(requests):
    return max(each.end for each in requests) - min(each.start for each in requests)


def in_flight(requests):
    total = reached = 0
    for each in sorted(requests, key=lambda each: each.start):
        total += max(0, each.end - max(each.start, reached))
        reached = max(reached, each.end)
    return total
