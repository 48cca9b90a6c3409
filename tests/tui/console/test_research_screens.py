"""These runs use a real worker and its real fetcher, so no search is set up."""

import pytest

from tests.support.harness import configure
from tests.support.researchers import Researchers

NAMES = "Academic Practitioner Contrarian Origin Adjacent Mechanism Statistics Meta-review"


async def test_eight_angles_fit_and_the_draft_can_be_deferred(console, vault, server, svg):
    Researchers(server)
    release = server.hold("synthesis")
    async with console(vault, "openai:test-model") as ui:
        await ui.send("/research --deep Does cold proofing help?")
        await ui.sees("About 9 to 10 calls", "cites nothing")
        assert await ui.picture() == svg
        assert not server.requests

        await ui.press("enter")
        await ui.sees("angles > SYNTHESIS > checks", "meta-review-headline", *NAMES.split())
        release.set()
        await ui.sees("Saved as")
        await ui.send("/approvals")
        await ui.sees("Wiki entry: Cold proofing")
        await ui.press("d")
        await ui.sees("Deferred to")
    assert len(list(vault.glob("_meta/inbox/to-process/*.md"))) == 1


@pytest.mark.slow
async def test_a_cheap_run_starts_at_once_and_a_mistyped_option_does_not(console, vault, server):
    configure("[prices.test-model]\ninput = 0.1\noutput = 0.1\n")
    Researchers(server)
    async with console(vault, "openai:test-model") as ui:
        await ui.send("/research --depe Bread")
        await ui.sees("no option '--depe'")
        assert not server.requests

        await ui.send("/research --no-citations")
        await ui.sees("a question or a claim")
        await ui.press(*"Rye", "enter")
        await ui.sees("Saved as", "citation check was skipped")
