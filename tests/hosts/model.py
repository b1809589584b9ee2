"""A model that follows a script, behind as much of Anthropic's, OpenAI's and Google's APIs as hosts use."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_TURNS = ("messages", "input", "contents")
_SYSTEM = ("system", "instructions", "systemInstruction")
_TEXT = ("text", "content", "parts", "functionResponse", "response", "output", "error")


class ScriptedModel(ThreadingHTTPServer):
    """Each request that offers tools gets the next call of the script, a name with its input."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.follow(())
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def follow(self, calls, when=lambda request: True, last_words="Done."):
        """Start a new script, for the requests that `when` accepts."""
        self.calls, self.when, self.last_words = list(calls), when, last_words
        self.requests, self.every_request = [], []

    def next_call(self, request):
        self.every_request.append(request)
        if not tools_of(request) or not self.when(request):
            return None
        self.requests.append(request)
        return self.calls.pop(0) if self.calls else None

    def heard(self, turn):
        """All the text that reached the model after this many calls, and had not before."""
        request = self.requests[turn]
        turns = next(request[key] for key in _TURNS if key in request)
        start = max((index + 1 for index, one in enumerate(turns) if _is_the_models(one)), default=0)
        return text_of(turns[start:] if turn else [*map(request.get, _SYSTEM), turns])


def tools_of(request):
    """The tools that a request offers. Google's API has them in groups, and OpenAI's also among the turns."""
    tools = [tool for part in (request, *request.get("input", ())) for tool in part.get("tools") or ()]
    return [one for tool in tools for one in tool.get("functionDeclarations", tool.get("tools", [tool]))]


def text_of(part):
    if isinstance(part, dict):
        return text_of([part[key] for key in _TEXT if key in part])
    return "\n".join(map(text_of, part)) if isinstance(part, list) else str(part or "")


def _is_the_models(turn):
    return turn.get("role") in ("assistant", "model") or turn.get("type", "").endswith("_call")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count" in self.path:
            return self._send("application/json", '{"input_tokens": 1, "totalTokens": 1}')
        api = next((api for name, api in _APIS.items() if name in self.path), None)
        if api is None:
            return self.send_error(404)
        events = list(api(request, self.server.next_call(request), self.server.last_words, uuid.uuid4().hex))
        if not request.get("stream") and "stream" not in self.path:
            return self._send("application/json", json.dumps(events[0]))
        names = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
        lines = (f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))
        return self._send("text/event-stream", "".join(lines))

    def do_GET(self):
        self.send_error(404)

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """The tests' output is no place for an access log."""


def _anthropic(request, call, words, name):
    usage = {"input_tokens": 1, "output_tokens": 1}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": words}
    message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message | {"model": request["model"]}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if call else "end_turn"},
        "usage": usage,
    }
    yield {"type": "message_stop"}


def _openai_chat(request, call, words, name):
    message = {"role": "assistant", "content": None if call else words}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        message["tool_calls"] = [{"index": 0, "id": f"call_{name}", "type": "function", "function": function}]
    choice = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    choice["delta" if request.get("stream") else "message"] = message
    yield {"id": name, "created": 1, "model": request["model"], "choices": [choice]}


def _openai_responses(request, call, words, name):
    """A tool's input may be plain text, and an MCP tool's name is `namespace.tool`."""
    if not call:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": words}]}
    elif isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": name, "name": call[0], "input": call[1]}
    else:
        namespace, _, tool = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": name, "name": tool, "arguments": json.dumps(call[1])}
        item |= {"namespace": namespace} if namespace else {}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": name}}


def _google(request, call, words, name):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": words}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_APIS = {
    "/messages": _anthropic,
    "/completions": _openai_chat,
    "/responses": _openai_responses,
    "enerateContent": _google,
}
