from engine.integrations.channels.records import ChannelStatus, Records
from engine.integrations.channels.services import SERVICES
from engine.workspace.settings import save_key
from tests.support.harness import configure


async def test_channels_says_how_each_stands_and_follows_a_change(console, vault, monkeypatch):
    monkeypatch.setattr("tui.features.channels.REFRESH", 0.05)
    configure("[channels.telegram]\nallow = [1001]")
    save_key("telegram-bot", "dummy-token")
    async with console(vault) as ui:
        await ui.send("/channels")
        await ui.sees("Telegram", "stopped", "WhatsApp", "Hears: 1001", "channels run")
        records = Records(ui.app.workspace.state, SERVICES[0])
        with records.claimed():
            records.keep_standing(ChannelStatus(state="listening", stranger="2002"))
            await ui.sees("listening", "2002 wrote")
        await ui.press("down")
        await ui.sees("Slack is not set up")
