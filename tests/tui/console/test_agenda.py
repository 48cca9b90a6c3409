from pathlib import Path

import pytest

from tests.support.harness import ago, configure, write


@pytest.mark.slow
async def test_the_agenda_is_fetched_on_a_key_and_an_events_words_stay_text(console, vault):
    event = f"BEGIN:VEVENT\nSUMMARY:[bold]Fair[/x]\nDTSTART:{ago(-1):%Y%m%d}\nEND:VEVENT"
    write(Path.home(), {"a.ics": f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n"})
    async with console(vault) as ui:
        await ui.send("/agenda")
        await ui.sees("No calendar or mailbox is watched")
        configure('[calendars.home]\nfile = "~/a.ics"\n')
        await ui.send("/agenda")
        await ui.sees("It has never been fetched")
        await ui.press("f")
        await ui.sees("Agenda: 1 event, 0 unread", "[bold]Fair[/x]", "tomorrow")
