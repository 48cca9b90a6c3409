"""Records in the shapes that each service exports."""

import json
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile


def node(parent, role, *parts, at=None, **more):
    content = {"content_type": "text", "parts": list(parts)}
    message = {"author": {"role": role}, "content": content, "create_time": at} | more
    return {"parent": parent, "message": message}


def chatgpt(id_, *texts, day="2025-03-04", title=None):
    at = datetime.fromisoformat(f"{day}T12:00Z").timestamp()
    mapping = {"0": {"parent": None, "message": None}}
    for n, text in enumerate(texts, 1):
        mapping[str(n)] = node(str(n - 1), ("assistant", "user")[n % 2], text, at=at + n * 60)
    facts = {"id": id_, "title": title or f"Talk {id_}", "create_time": at}
    return facts | {"mapping": mapping, "current_node": str(len(texts))}


def gemini(title, time, html="", header="Gemini Apps"):
    return {"header": header, "title": title, "time": time, "safeHtmlItem": [{"html": html}]}


def saved(path, records):
    path.write_text(json.dumps(records))
    return path


def zipped(path, files):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


def marker(*fields):
    return "\ue200" + "\ue202".join(fields) + "\ue201"


def research(parent, report, carrier, references=()):
    """The tool's message that holds a deep research report. The answer after it is empty."""
    message = node(None, "assistant", report, metadata={"content_references": references})
    state = {"status": "completed", "report_message": message["message"]}
    if carrier == "text":
        text = f"The latest state of the widget is: {json.dumps(state)}"
        return node(parent, "tool", text, metadata={"is_visually_hidden_from_conversation": True})
    sdk = {
        "state": {"widget_state": json.dumps(state)},
        "response": {"tool_response_metadata": {"venus_widget_state": state}},
    }
    return node(parent, "tool", "", metadata={"chatgpt_sdk": sdk[carrier]})


def claude(*messages):
    """Each is its parent's number (from 1, or 0 for none), its sender and its blocks."""
    rows = [
        {
            "uuid": f"m{n}",
            "parent_message_uuid": f"m{parent}"
            if parent
            else "00000000-0000-4000-8000-000000000000",
            "sender": sender,
            "created_at": f"2025-03-04T12:{n:02}:00.000000Z",
            "content": [
                {"type": "text", "text": it} if isinstance(it, str) else it for it in blocks
            ],
        }
        for n, (parent, sender, *blocks) in enumerate(messages, 1)
    ]
    return {
        "uuid": "c",
        "name": "Rent",
        "created_at": "2025-03-04T12:00:00Z",
        "chat_messages": rows,
    }


def manifest(link):
    """All that Claude's email now leads to."""
    file = {"export_url": link, "category": "conversations", "filename": "conversations-000.zip"}
    return {"instructions": "Download each file.", "total_files": 1, "data_files": [file]}
