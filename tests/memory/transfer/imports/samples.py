"""Small fictional files in each format."""

import io
import json
import zipfile


def lines(*records):
    return "".join(f"{r if isinstance(r, str) else json.dumps(r, ensure_ascii=False)}\n" for r in records).encode()


def said(content, conversation="c1", **fields):
    return {"conversation": conversation, "content": content, **fields}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def array(*records):
    return json.dumps(records, ensure_ascii=False, indent=1).encode()


def node(key, parent, role, *parts, content_type="text", time=None, **fields):
    content = {"content_type": content_type, "parts": parts}
    message = {"id": key, "author": {"role": role}, "create_time": time, "content": content, **fields}
    return {"id": key, "parent": parent, "message": message}


def chatgpt(key, *nodes, current=None):
    mapping = {"root": {"id": "root", "parent": None, "message": None}} | {each["id"]: each for each in nodes}
    return {"id": key, "title": "Trip", "create_time": 1_700_000_000, "mapping": mapping, "current_node": current}


def chatgpt_exchange(key, question="Where is Hakone?", answer="West of Tokyo."):
    return chatgpt(key, node("q", "root", "user", question), node("a", "q", "assistant", answer), current="a")


def claude_message(key, sender, text, minute, **fields):
    return {"uuid": key, "sender": sender, "text": text, "created_at": f"2025-01-05T10:{minute:02}:00Z", **fields}


def claude(*messages):
    return {"uuid": "chat-1", "name": "Bread", "created_at": "2025-01-05T10:00:00Z", "chat_messages": messages}


def event(kind, content, **fields):
    session = {"sessionId": "s1", "cwd": "C:\\code\\shop", "timestamp": "2026-01-20T11:57:17.716Z"}
    return {"type": kind, **session, "message": {"role": kind, "content": content}, **fields}
