"""Every action. Only keys that survive default tmux: no Shift+Enter, Ctrl+digit or Alt."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

Scope = Literal[
    "app",
    "console",
    "input",
    "proposal",
    "text",
    "list",
    "row",
    "task",
    "board",
    "reader",
    "browser",
    "replay",
    "map",
    "convoy",
    "personas",
    "teams",
    "mailbox",
    "dialog",
]

# The headings of the reference: an action's topic if it has one, and otherwise its scope.
HEADINGS = {
    "app": "Everywhere",
    "chat": "Chat",
    "deliberation": "Decisions",
    "decisions": "Past decisions",
    "budget": "Money",
    "strategist": "The strategist",
    "research": "Research",
    "recall": "Recall",
    "runs": "Runs",
    "convoys": "Convoys",
    "persona_teams": "Personas and teams",
    "session": "Sessions",
    "agenda": "Calendar and mail",
    "upkeep": "Upkeep",
    "backups": "Backups",
    "sync": "Sync",
    "doctor": "Doctor",
    "approvals": "Approvals",
    "rules": "Anchors and corrections",
    "guards": "Guards",
    "schedule": "The schedule",
    "notion": "Notion",
    "strategy": "Strategy",
    "notes": "Notes",
    "threads": "Threads, tasks and today",
    "values": "Values",
    "beliefs": "Beliefs",
    "inbox": "Inbox",
    "knowledge": "Knowledge",
    "memory": "Memory",
    "hooks": "Coding agents",
    "skills": "Skills",
    "imports": "Import",
    "channels": "Channels",
    "general": "The console",
    "console": "Between panes",
    "input": "While typing",
    "proposal": "With a proposal in the chat, and nothing typed",
    "text": "In any pane",
    "list": "In a list or on the scoreboard",
    "row": "On a row",
    "task": "On a task, in a list or while reading",
    "board": "On the scoreboard",
    "reader": "While reading",
    "browser": "In the browser",
    "replay": "In a replay",
    "map": "On the strategic map",
    "convoy": "In a convoy",
    "personas": "On a persona",
    "teams": "On a team",
    "mailbox": "In the mailbox",
    "dialog": "In a dialog",
}


@dataclass(frozen=True, slots=True)
class Action:
    id: str
    scope: Scope
    label: str
    help: str
    keys: tuple[str, ...] = ()
    command: str | None = None  # typed after a slash
    argument: str = ""
    topic: str = ""  # for an action that the app performs, and not a widget
    cli: str = ""  # `command` is on the command line too, from `tui.features.{cli}_cli`
    aliases: tuple[str, ...] = ()  # other names for `command`, which no list shows

    @property
    def usage(self) -> str:
        return f"/{self.command} {self.argument}".strip() if self.command else ""


def _command(
    topic: str, usage: str, help: str, key: str = "", label: str = "", **rest: Any
) -> Action:
    """Its key, slash form, palette entry, help and command-line name, all from one line."""
    name, _, argument = usage.removeprefix("/").partition(" ")
    keys = (key,) if key else ()
    usual = Action(name.replace("-", "_"), "console", label or name, help, keys, name, argument)
    return replace(usual, topic=topic, **rest)


_chat, _deciding, _runs, _notes, _general = (
    partial(_command, topic) for topic in ("chat", "deliberation", "runs", "notes", "general")
)

ACTIONS = (
    Action(
        "quit",
        "app",
        "quit",
        "Quit. Runs carry on without you",
        ("ctrl+q",),
        "quit",
        aliases=("exit",),
    ),
    _command("inbox", "/capture [text]", "Put a note in the inbox", "f7", scope="app", cli="inbox"),
    _general("/copy", "Copy the selection, the page or the latest answer", "ctrl+y", scope="app"),
    _chat("/quick [question]", "Get specialists' views, with no scores"),
    _chat("/file [title]", "Save the latest answer as a note"),
    _chat("/new", "Begin a new conversation", "ctrl+n", aliases=("clear",)),
    _chat("/edit", "Change your last message, and send it again", id="edit_last"),
    _chat("/retry", "Ask your last message again", id="retry_last"),
    _chat("/find [words]", "Find words in this conversation", id="find_in_chat"),
    _chat("/unfold", "Show or hide thinking and long pastes", "ctrl+l"),
    _chat("/cost", "See what has been spent"),
    _chat("/conversations", "List earlier conversations, and go back to one", cli="chat"),
    _chat("/project [name]", "Bind a project, or none"),
    _chat("/model [role] [model …]", "Pick a model, or switch a role's", aliases=("models",)),
    _deciding("/decide [question]", "Deliberate in full", cli="deliberation"),
    _deciding("/debate [question]", "Deliberate, with a council"),
    _deciding(
        "/what-if [fact]",
        "Score the last decision with one fact changed",
        label="what if",
        cli="deliberation",
    ),
    _deciding(
        "/compare question? A | B", "Score two or three options in one table", cli="deliberation"
    ),
    _command(
        "decisions",
        "/decisions",
        "List past decisions, and record how they turned out",
        cli="decisions",
    ),
    _command("decisions", "/outcomes", "Chart scores against outcomes"),
    _command("decisions", "/tasks", "Make tasks of the last decision's action items"),
    _command(
        "decisions", "/tripwires", "Keep the last decision's tripwires, or answer one that is due"
    ),
    _command(
        "budget",
        "/budget [import file]",
        "See balances, bills and spending, or import a statement",
        cli="budget",
    ),
    _command("budget", "/forecast [what-if]", "Draw your cash for the coming year", cli="budget"),
    _command("decisions", "/export [file]", "Save the last decision as a web page"),
    _command(
        "strategist", "/strategist [topic]", "Think it through with great minds", cli="strategist"
    ),
    _command(
        "strategist",
        "/with [mode] [name, …]",
        "Change the thinkers, or the form",
        label="change thinkers",
        id="reseat",
    ),
    _command(
        "research",
        "/research [--deep] topic",
        "Draft a wiki entry from several angles",
        cli="research",
    ),
    _runs("/go", "Go on without more questions", label="skip questions"),
    _runs("/report", "Read the verdict, or the latest run, in full", "ctrl+o"),
    _runs("/cancel", "Cancel the latest open run", "ctrl+x"),
    _runs("/resume", "Resume the latest unfinished run", "f5"),
    _runs("/runs", "List, read and resume past runs", cli="runs"),
    _runs("/inspect [run]", "See what each agent was sent and returned"),
    _runs("/replay [run]", "Play a run again"),
    _command(
        "convoys",
        "/convoy [goal or plan.toml]",
        "Make a convoy of a goal or a decision, and steer it",
        cli="convoys",
    ),
    _command("convoys", "/convoys", "List convoys"),
    _command("persona_teams", "/personas", "List and make personas", cli="personas"),
    _command(
        "persona_teams",
        "/room [message]",
        "Talk with your personas, or have them debate",
        cli="personas",
    ),
    _command("persona_teams", "/teams", "List teams, and give them work", aliases=("team",)),
    _command("persona_teams", "/mailbox", "Read and write agents' mail", cli="mailbox"),
    _command("session", "/start [project]", "Start a session, with the briefing", "f8"),
    _command(
        "session",
        "/review [period]",
        "Read the briefing, or look back over a period",
        "f4",
        "briefing",
    ),
    _command("session", "/close", "Close the session: archive, extract and dream", "f9"),
    _command("agenda", "/agenda", "See the coming events and the unread mail", cli="agenda"),
    _command(
        "upkeep",
        "/jobs",
        "Preview and run due jobs",
        "ctrl+r",
        "run overdue",
        id="upkeep",
        aliases=("upkeep",),
    ),
    _command("backups", "/restore [folder]", "Unpack a backup into a new folder"),
    _command("sync", "/sync [afresh]", "Pull and push now", "ctrl+s", cli="sync"),
    _command(
        "approvals", "/approvals", "Accept or decline proposed changes", "f6", cli="approvals"
    ),
    _command("approvals", "/accept [all]", "Accept what the chat proposes", id="accept_proposed"),
    _command(
        "approvals", "/decline [all]", "Decline what the chat proposes", id="decline_proposed"
    ),
    _command("rules", "/wrong [reason]", "Mark the latest answer wrong", "ctrl+g", cli="ledger"),
    _command("rules", "/anchors", "Set the rules that every agent must keep", cli="anchors"),
    _command("rules", "/ledger [words]", "See when and why behaviour changed", cli="ledger"),
    _command("rules", "/locality [name]", "Show or switch the locality", aliases=("localities",)),
    _command("rules", "/name [name]", "Name the agent", cli="ledger"),
    _command(
        "guards", "/scan [note]", "Say what the outbound gate would do with a note", cli="guards"
    ),
    _command(
        "guards", "/violations", "List violations, with their trend and the ladder", cli="guards"
    ),
    _command(
        "schedule", "/schedule", "Run due jobs and sync while the console is closed", cli="schedule"
    ),
    _command("notion", "/notion [page]", "Connect this vault to Notion", cli="sync"),
    _command("strategy", "/map", "Draw and edit the strategic map", cli="strategy"),
    _command("values", "/soul", "Show your values, and how each has moved", cli="values"),
    _command("values", "/dream", "Read the latest dream", cli="values"),
    _command("beliefs", "/beliefs", "Confirm or drop what is believed of you", cli="beliefs"),
    _command(
        "beliefs",
        "/amendments",
        "List changes to identity files, or roll one back",
        cli="beliefs",
    ),
    _notes("/search [words]", "Search and read notes", "ctrl+f", cli="notes"),
    _command("recall", "/recalled", "Open the notes that were recalled"),
    _command("recall", "/index", "Update the index, and offer the model for meaning", cli="notes"),
    _command(
        "threads",
        "/threads [verb …]",
        "List threads and tasks, or act on one",
        "ctrl+t",
        id="working",
        aliases=("working",),
    ),
    _command(
        "threads", "/today [text]", "Open your daily note, or add a line to it", cli="threads"
    ),
    _command("threads", "/remind [when] to [what]", "Add a thread with a time", cli="threads"),
    _notes("/history", "List changes, with their diffs", "f3", cli="notes"),
    _notes("/undo [number]", "Undo your last action, or that change", cli="notes"),
    _notes("/adopt [soul|wiki|map]", "Keep values, a wiki or a map in a plain vault", cli="notes"),
    _notes("/folder [name]", "Show or name the folder that lifeos-tui writes in", cli="notes"),
    _notes("/lint", "Check links and notes", cli="notes"),
    _command("inbox", "/inbox", "List the inbox, and confirm what is proposed", cli="inbox"),
    _command("inbox", "/inbox-process", "Propose what to do with each item"),
    _command(
        "knowledge",
        "/knowledge [name]",
        "List entities, merges and contradictions",
        cli="knowledge",
    ),
    _command(
        "knowledge", "/ingest [file]", "Keep a file, and compile pages from it", cli="knowledge"
    ),
    _command(
        "memory", "/memory [words]", "See, edit and forget what it knows about you", cli="memory"
    ),
    _command("memory", "/remember [fact]", "Keep a fact as a card", cli="memory"),
    _command("memory", "/cards", "List what is remembered, and correct or retire it", cli="memory"),
    _command("memory", "/handoff", "Write a handoff, and go on in a fresh context", cli="memory"),
    _command(
        "hooks", "/hooks", "Give Claude Code this vault's memory, or take it away", cli="hooks"
    ),
    _command("knowledge", "/migrate [name]", "Preview a migration of the wiki"),
    _command("skills", "/skills [learn]", "List, make and accept skills", cli="skills"),
    _command("channels", "/channels", "Say how the chat channels stand", cli="servers"),
    _command(
        "imports",
        "/import [file]",
        "Bring in your ChatGPT, Claude or Gemini history",
        id="import_history",
        cli="imports",
    ),
    _command("doctor", "/doctor", "Check the setup, and see how to mend it", cli="doctor"),
    _general("/theme [id]", "Switch this console's theme", aliases=("themes",)),
    _general("/setup", "Change the vault, theme or model", label="set up"),
    _general("/update", "Show the version, and how to update"),
    _general("/help [words]", "Show keys and commands", "f1"),
    Action("palette", "console", "commands", "Search all commands", ("ctrl+p",), topic="general"),
    Action(
        "monitors", "console", "monitors", "Go to the monitors, and back", ("f2",), topic="general"
    ),
    Action(
        "next_pane", "console", "next pane", "Complete a command, or go to the next pane", ("tab",)
    ),
    Action("previous_pane", "console", "previous", "Go to the previous pane", ("shift+tab",)),
    Action("send", "input", "send", "Send the message", ("enter",)),
    Action("new_line", "input", "new line", "Start a new line", ("ctrl+j",)),
    Action("older", "input", "older", "Move up, then to older messages", ("up",)),
    Action("newer", "input", "newer", "Move down, then to newer messages", ("down",)),
    Action("interrupt", "input", "stop", "Stop the reply", ("escape",)),
    Action("chat_up", "input", "scroll up", "Scroll the chat up", ("pageup",)),
    Action("chat_down", "input", "scroll down", "Scroll the chat down", ("pagedown",)),
    Action("accept_first", "proposal", "accept", "Accept this proposal", ("ctrl+a",)),
    Action("accept_every", "proposal", "accept all", "Accept every one in the chat", ("ctrl+e",)),
    Action("decline_first", "proposal", "decline", "Decline this proposal", ("ctrl+d",)),
    Action("scroll_up", "text", "scroll up", "Scroll up a line", ("up", "k")),
    Action("scroll_down", "text", "scroll down", "Scroll down a line", ("down", "j")),
    Action("page_up", "text", "page up", "Go up a page", ("pageup",)),
    Action("page_down", "text", "page down", "Go down a page", ("pagedown",)),
    Action("scroll_home", "text", "top", "Go to the top", ("home",)),
    Action("scroll_end", "text", "end", "Go to the end", ("end",)),
    Action("pane_keys", "text", "keys", "Show this pane's keys", ("question_mark",)),
    Action("open", "list", "open", "Show the row in full", ("enter",)),
    Action("previous_row", "list", "previous", "Select the previous row", ("up", "left", "k")),
    Action("next_row", "list", "next", "Select the next row", ("down", "right", "j")),
    Action("leave", "list", "back", "Return to the chat", ("escape",)),
    Action("filter", "list", "filter", "Show only the rows that match", ("slash",)),
    Action("undo_last", "list", "undo", "Undo your last action", ("u",)),
    Action("reschedule", "task", "date", "Move it to another day, such as fri", ("d",)),
    Action("add_thread", "row", "add", "Add a thread, hypothesis or question", ("a",)),
    Action(
        "toggle_thread", "row", "resolve", "Resolve this thread or violation, or reopen it", ("x",)
    ),
    Action("edit", "row", "edit", "Open its note in $EDITOR", ("e",)),
    Action("retire_card", "row", "retire", "Stop remembering this card", ("R",)),
    Action("forget", "row", "forget", "Forget this", ("F",)),
    Action("undo_change", "row", "undo", "Undo this change", ("u",)),
    Action("save_audit", "row", "save report", "Save the findings as a link audit", ("s",)),
    Action("approve", "row", "accept", "Accept this proposal", ("y",)),
    Action("approve_all", "row", "accept all", "Accept every proposal for the inbox", ("A",)),
    Action("reject", "row", "decline", "Decline this proposal", ("n",)),
    Action("defer", "row", "to inbox", "Defer this draft to the inbox, to edit there", ("d",)),
    Action("check_anchors", "row", "check", "Tempt each model to break each anchor", ("c",)),
    Action("override", "row", "override", "Send this held text as it is", ("O",)),
    Action("check_again", "row", "check again", "Run the checks again", ("r",)),
    Action("fetch_now", "row", "fetch", "Fetch the calendars and the mail now", ("f",)),
    Action("inspect_run", "row", "inspect", "See this run's requests", ("i",)),
    Action("replay_run", "row", "replay", "Play this run again", ("p",)),
    Action("record_outcome", "row", "outcome", "Record how this decision turned out", ("o",)),
    Action("accept_tasks", "row", "tasks", "Make tasks of its action items", ("t",)),
    Action("keep_tripwires", "row", "tripwires", "Keep its tripwires", ("z",)),
    Action("make_convoy", "row", "convoy", "Make a convoy of its action items", ("v",)),
    Action("export_page", "row", "export", "Save this decision as a web page", ("h",)),
    Action("change_fact", "row", "what if", "Score it with one fact changed", ("w",)),
    Action("inspect_step", "board", "inspect", "See what it was sent and returned", ("i",)),
    Action("retry", "board", "retry", "Ask this domain again", ("r",)),
    Action("act", "reader", "run", "Run this job, resume this run or retry this domain", ("r",)),
    Action("stop", "reader", "cancel", "Cancel this run", ("ctrl+x",)),
    Action("previous_page", "reader", "previous", "Read the previous domain", ("left",)),
    Action("next_page", "reader", "next", "Read the next domain", ("right",)),
    Action("next_citation", "reader", "citation", "Go to the next citation", ("tab",)),
    Action(
        "previous_citation", "reader", "previous", "Go to the previous citation", ("shift+tab",)
    ),
    Action("follow_citation", "reader", "open", "Open the cited note at its passage", ("enter",)),
    Action("outline", "reader", "outline", "Go to a heading", ("o",)),
    Action("find", "reader", "find", "Find words on this page", ("slash",)),
    Action("find_next", "reader", "next", "Go to the next match", ("n",)),
    Action("close_page", "reader", "close", "Close the page", ("escape", "q")),
    Action("edit_note", "browser", "edit", "Open this note in $EDITOR", ("f4", "e")),
    Action("go_back", "browser", "back", "Go back along the links followed", ("backspace",)),
    Action("to_query", "browser", "search", "Return to the search box", ("ctrl+f", "slash")),
    Action("close_browser", "browser", "close", "Close the browser", ("escape",)),
    Action("pause", "replay", "pause", "Pause, or play on", ("space",)),
    Action("faster", "replay", "speed", "Change the speed", ("right",)),
    Action("to_end", "replay", "end", "Skip to the end", ("enter",)),
    Action("close_replay", "replay", "close", "Close the replay", ("escape", "q")),
    Action("add_line", "map", "add line", "Add a strategic line", ("a",)),
    Action(
        "edit_on_map", "map", "edit", "Edit this line, or set this project's line and role", ("e",)
    ),
    Action("add_flow", "map", "add flow", "Add a flow from this project", ("f",)),
    Action(
        "take_out",
        "map",
        "remove",
        "Remove this flow, or take this project out of its line",
        ("x",),
    ),
    Action("toggle_convoy", "convoy", "pause", "Start, pause or resume", ("space",)),
    Action("complete_task", "convoy", "done", "Mark this task as done", ("x",)),
    Action("fail_task", "convoy", "failed", "Mark this task as failed", ("f",)),
    Action("retry_branch", "convoy", "retry", "Retry this failed branch, or every one", ("r",)),
    Action("review_commands", "convoy", "approvals", "Review the commands that wait", ("y", "f6")),
    Action("add_task", "convoy", "add", "Add a task", ("a",)),
    Action("file_results", "convoy", "file", "Save the results as a note", ("s",)),
    Action("cancel_convoy", "convoy", "cancel", "Stop its work, and end it", ("ctrl+x",)),
    Action("add_persona", "personas", "add", "Make a persona", ("a",)),
    Action("edit_persona", "personas", "edit", "Open its identity in $EDITOR", ("e",)),
    Action("edit_memory", "personas", "memory", "Open its memory in $EDITOR", ("m",)),
    Action("hold_debate", "personas", "debate", "Have the room debate a question", ("d",)),
    Action("add_team", "teams", "add", "Make a team", ("a",)),
    Action("give_task", "teams", "task", "Give this team a task", ("t",)),
    Action("work_team", "teams", "work", "Have it work until it must wait", ("w",)),
    Action("add_member", "teams", "member", "Add members", ("m",)),
    Action("add_team_note", "teams", "note", "Write a note for its personas", ("n",)),
    Action("end_team", "teams", "disband", "Shut it down, or close it at once", ("x",)),
    Action("write_mail", "mailbox", "write", "Write a message, or a reply", ("a",)),
    Action("dismiss_mail", "mailbox", "dismiss", "Mark this message as dealt with", ("x",)),
    Action("requeue_mail", "mailbox", "requeue", "Deliver this dead letter again", ("r",)),
    Action("accept", "dialog", "accept", "Go ahead", ("enter",)),
    Action("decline", "dialog", "back", "Go back, or skip", ("escape",)),
)

# Commands that the console has no slash form of, each with its feature.
COMMAND_LINE_ONLY = {
    "demo": "launch",
    "init": "setup",
    "models": "setup",
    "vaults": "vaults",
    "status": "status",
    "ask": "deliberation",
    "thinkers": "strategist",
    "summarise": "memory",
    "localities": "ledger",
    "session": "session",
    "worker": "convoys",
    "trace": "runs",
    "team": "teams",
    "serve": "servers",
    "jobs": "upkeep",
    "secret": "secret",
    "backup": "upkeep",
    "threads": "threads",
    "wiki": "knowledge",
    "mcp": "servers",
    "web": "servers",
    "themes": "general",
    "keys": "general",
    "commands": "general",
}

# What a newcomer is shown first, of the slash commands and of the command line.
EVERYDAY = (
    *("decide", "search", "today", "working", "capture", "remember", "memory", "approvals"),
    *("undo", "upkeep", "new", "model", "cost", "help", "quit"),
)
EVERYDAY_COMMANDS = {
    "Think": ("ask", "decide"),
    "Your notes": ("status", "search", "today", "threads", "capture", "memory", "budget"),
    "Changes": ("approvals", "undo", "jobs", "sync"),
    "Setup": ("demo", "init", "models", "doctor"),
}
