"""An LLM provider on loopback that speaks OpenAI's, Anthropic's and Ollama's wire formats."""

import contextlib
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from parley.llm.core import Endpoint

MODELS = {"openai": "gpt-4o-mini", "anthropic": "claude-sonnet-4-5", "ollama": "llama3.1"}


@dataclass
class Call:
    """A tool call. A `name` or `id` of None is left out; text `arguments` are sent as they are."""

    name: str | None
    arguments: dict | str = field(default_factory=dict)
    id: str | None = "call_1"
    as_object: bool = False


@dataclass
class Answer:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    status: int = 200
    delay: float = 0
    tokens: tuple[int, int] = (100, 20)


def without_none(mapping):
    return {key: value for key, value in mapping.items() if value is not None}


def openai_body(answer):
    calls = []
    for call in answer.calls:
        verbatim = call.as_object or isinstance(call.arguments, str)
        function = {
            "name": call.name,
            "arguments": call.arguments if verbatim else json.dumps(call.arguments),
        }
        calls.append(without_none({"id": call.id, "type": "function", "function": without_none(function)}))
    message = {"role": "assistant", "content": answer.text or None, "tool_calls": calls or None}
    return {
        "id": "fake",
        "object": "chat.completion",
        "created": 0,
        "model": "fake",
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {
            "prompt_tokens": answer.tokens[0],
            "completion_tokens": answer.tokens[1],
            "total_tokens": sum(answer.tokens),
        },
    }


def anthropic_body(answer):
    blocks = [{"type": "text", "text": answer.text}] if answer.text else []
    for call in answer.calls:
        blocks.append(
            without_none({"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments})
        )
    return {
        "id": "fake",
        "type": "message",
        "role": "assistant",
        "model": "fake",
        "content": blocks,
        "stop_reason": "tool_use" if answer.calls else "end_turn",
        "usage": {"input_tokens": answer.tokens[0], "output_tokens": answer.tokens[1]},
    }


def ollama_body(answer):
    calls = [{"function": without_none({"name": c.name, "arguments": c.arguments})} for c in answer.calls]
    return {
        "model": "fake",
        "message": without_none({"role": "assistant", "content": answer.text, "tool_calls": calls or None}),
        "done": True,
        "prompt_eval_count": answer.tokens[0],
        "eval_count": answer.tokens[1],
    }


ROUTES = {"/v1/chat/completions": openai_body, "/v1/messages": anthropic_body, "/api/chat": ollama_body}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path not in ROUTES:
            self.send_error(404)
            return
        self.server.requests.append(body)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        answer = self.server.respond(body)
        time.sleep(answer.delay)
        error = {"type": "error", "error": {"type": "fake_error", "message": answer.text}}
        payload = json.dumps(ROUTES[self.path](answer) if answer.status == 200 else error).encode()
        # The client hangs up when it times out.
        with contextlib.suppress(ConnectionError):
            self.send_response(answer.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *args):
        pass


class FakeProvider(ThreadingHTTPServer):
    """Set `respond` to a function from a request body to an Answer, or call `script`."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []
        self.headers = []
        self.respond = lambda body: Answer("Hello.")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def script(self, *answers):
        """Give these answers in turn, then repeat the last. An answer may be a function of the body."""
        queue = list(answers)

        def respond(body):
            answer = queue.pop(0) if len(queue) > 1 else queue[0]
            return answer(body) if callable(answer) else answer

        self.respond = respond

    def api_base(self, provider="openai"):
        return f"http://127.0.0.1:{self.server_port}" + ("/v1" if provider == "openai" else "")

    def endpoint(self, provider="openai", **options):
        return Endpoint(f"{provider}/{MODELS[provider]}", self.api_base(provider), **options)
