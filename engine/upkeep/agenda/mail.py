"""Reading one mailbox, and leaving it as it was: EXAMINE opens it, and every fetch is a PEEK."""

import email.policy
import ssl
from contextlib import suppress
from datetime import date, timedelta
from email.message import EmailMessage
from hashlib import sha256
from pathlib import Path
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from engine.memory.agenda.store import AgendaSource, Email, Fetched, FetchError, plain, secret_of
from engine.workspace.settings import MailSettings
from engine.workspace.text import tr

DAYS = 7  # older mail is not looked at
MAX_LETTERS = 50
PEEK_BYTES = 65_536  # of each message
SECONDS = 20  # of silence
PAUSE = 300  # seconds, after a server says that it is busy
HEADER_CHARS = 200
OPENING_CHARS = 300

_BUSY = ("[UNAVAILABLE]", "[LIMIT]", "[INUSE]", "[THROTTLED]")
# By name, since it may answer only "LOGIN failed", as an Exchange server of one's own does.
_MICROSOFT = (".office365.com", ".office.com", ".outlook.com")
_NO_PASSWORDS = ("BASIC AUTHENTICATION IS DISABLED", "BASICAUTHBLOCKED")


def fetch_mail(source: AgendaSource, box: MailSettings, before: Fetched, today: date) -> Fetched:
    if box.host.lower().rstrip(".").endswith(_MICROSOFT):
        raise _needs_oauth(source)
    password, trusted = secret_of(source), _trusting(box.ca_file)
    port = box.port or (143 if box.starttls else 993)
    try:
        with IMAPClient(
            box.host, port, ssl=not box.starttls, ssl_context=trusted, timeout=SECONDS
        ) as client:
            if box.starttls:
                client.starttls(trusted)
            # LOGIN is the one that every server has, but it carries only ASCII.
            log_in = client.login if f"{box.user}{password}".isascii() else client.plain_login
            log_in(box.user, password)
            return _unread(client, box, before, today)
    except ssl.SSLCertVerificationError as error:
        raise FetchError(
            tr(
                "Its certificate is not trusted: {reason}.", reason=error.verify_message.rstrip(".")
            ),
            hint=tr("Check `host`. For a server of your own, set `ca_file`."),
        ) from None
    except (IMAPClientError, OSError, UnicodeError) as error:
        raise _explained(source, error) from None


def _trusting(ca_file: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file and Path(ca_file).expanduser())
    except OSError:
        raise FetchError(
            tr("There is no PEM certificate at {path}.", path=ca_file),
            hint=tr("Correct it in config.toml."),
        ) from None


def _unread(client: IMAPClient, box: MailSettings, before: Fetched, today: date) -> Fetched:
    validity = client.select_folder(box.folder, readonly=True)[b"UIDVALIDITY"]
    numbering = f"{box.user} {box.host} {box.folder} {validity}"
    known = {it.uid: it for it in before.letters if numbering == before.numbering}
    unread = sorted(client.search(["UNSEEN", "UNDELETED", "SINCE", today - timedelta(DAYS)]))
    newest = unread[-MAX_LETTERS:]
    client.normalise_times = False
    wanted = [uid for uid in newest if uid not in known]
    for uid, parts in client.fetch(
        wanted, ["INTERNALDATE", f"BODY.PEEK[]<0.{PEEK_BYTES}>"]
    ).items():
        known[uid] = letter(uid, parts.get(b"BODY[]<0>") or b"", parts[b"INTERNALDATE"].timestamp())
    # One that was deleted since the search is not among them.
    letters = {known[uid].id: known[uid] for uid in newest if uid in known}
    left_out = len(unread) - len(newest)
    return Fetched(letters=tuple(letters.values()), left_out=left_out, numbering=numbering)


def letter(uid: int, data: bytes, at: float) -> Email:
    message = email.message_from_bytes(data, policy=email.policy.default)
    raw = {name.lower(): str(value) for name, value in message.raw_items()}
    identity = ascii([raw.get(name) for name in ("message-id", "from", "subject", "date")])
    return Email(
        id=sha256(identity.encode()).hexdigest()[:16],
        uid=uid,
        sender=plain(_header(message, "from", raw), HEADER_CHARS),
        subject=plain(_header(message, "subject", raw), HEADER_CHARS),
        opening=plain(_text(message), OPENING_CHARS),
        at=at,
    )


def _header(message: EmailMessage, name: str, raw: dict[str, str]) -> str:
    with suppress(Exception):  # the parser raises many kinds on a malformed one
        return str(message.get(name, ""))
    return raw[name]


def _text(message: EmailMessage) -> str:
    with suppress(Exception):  # as for a header, or an unknown charset. The subject still shows
        body: Any = message.get_body(("plain",))
        return str(body.get_content()) if body else ""
    return ""


def _explained(source: AgendaSource, error: Exception) -> FetchError:
    """In our own words: a server's could quote the password."""
    said = str(error).upper()
    if any(words in said for words in _NO_PASSWORDS):
        return _needs_oauth(source)
    if any(code in said for code in _BUSY):
        return FetchError(
            tr("The server is busy."), hint=tr("It is tried again later."), wait=PAUSE
        )
    if isinstance(error, LoginError) and "SOCKET ERROR" not in said:
        again = tr("Give it again with: lifeos-tui secret {name}", name=source.id)
        return FetchError(tr("The user or the password was refused."), hint=again, refused=True)
    if said.startswith("SELECT FAILED"):
        return FetchError(
            tr("Its folder could not be opened."), hint=tr("Correct it in config.toml.")
        )
    return FetchError(
        tr("The connection failed ({error}).", error=type(error).__name__),
        hint=tr("It is tried again at the next fetch."),
    )


def _needs_oauth(source: AgendaSource) -> FetchError:
    """Not `refused`, which would go on asking for a password that cannot help."""
    return FetchError(
        tr("Exchange Online and Outlook.com take no password over IMAP, not even an app password."),
        hint=tr(
            "They need OAuth, which lifeos-tui lacks. Point [mail.{name}] at a local bridge that "
            "has it, or at a mailbox that the mail is forwarded to.",
            name=source.name,
        ),
    )
