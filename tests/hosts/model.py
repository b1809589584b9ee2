"""A model that follows a script, behind as much of Anthropic's Messages API as the hosts use."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel(ThreadingHTTPServer):
    """Each request that offers tools gets the next call of the script, a name with its input."""

    def __init__(self, calls, when=lambda request: True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls, self.requests, self.when = list(calls), [], when
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def heard(self, turn):
        """All the text that reached the model after this many calls, and had not before."""
        request = self.requests[turn]
        roles = [message["role"] for message in request["messages"]]
        start = len(roles) - roles[::-1].index("assistant") if "assistant" in roles else 0
        return _text_of([request["messages"][start:], [] if turn else request.get("system")])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            return self._send("application/json", '{"input_tokens": 1}')
        call = None
        if request.get("tools"):
            self.server.requests.append(request)
            call = self.server.calls.pop(0) if self.server.calls and self.server.when(request) else None
        events = (
            f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
            for event in _events(request["model"], call)
        )
        return self._send("text/event-stream", "".join(events))

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """The tests' output is no place for an access log."""


def _events(model, call):
    name, usage = uuid.uuid4().hex, {"input_tokens": 1, "output_tokens": 1}
    block = (
        {"type": "tool_use", "id": f"toolu_{name}", "name": call[0], "input": {}}
        if call
        else {"type": "text", "text": ""}
    )
    delta = (
        {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        if call
        else {"type": "text_delta", "text": "Done."}
    )
    message = {
        "id": f"msg_{name}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [],
        "usage": usage,
    }
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if call else "end_turn"},
        "usage": usage,
    }
    yield {"type": "message_stop"}


def _text_of(part):
    if isinstance(part, dict):
        return _text_of([part.get("text"), part.get("content")])
    return "\n".join(map(_text_of, part)) if isinstance(part, list) else part or ""
