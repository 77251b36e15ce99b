"""An LLM provider on loopback that speaks OpenAI's, Anthropic's, Ollama's and Gemini's wire formats."""

import contextlib
import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from parley.llm.core import Endpoint

MODELS = {"openai": "gpt-4o-mini", "anthropic": "claude-sonnet-4-5", "ollama": "llama3.1"}
SIGNATURE = "c2lnbmVk"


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
    is_cut: bool = False
    # Sent in the provider's own field for it, with a signature where the provider has one.
    reasoning: str = ""
    # Read from the cache, and written to it. Both are part of the prompt's tokens.
    cached: tuple[int, int] = (0, 0)
    headers: dict = field(default_factory=dict)
    # Sent as it is, in place of a body that is built from the other fields.
    raw: str | None = None
    # A stream stops after half of its text until this is set. With `dies`, it then ends.
    halfway: threading.Event | None = None
    dies: bool = False
    # The seconds between the words of a stream, which otherwise comes in two halves.
    pace: float = 0
    # Blank lines come until this is set, as from a provider that keeps a queued request alive.
    blanks_until: threading.Event | None = None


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
    message |= {"reasoning_content": answer.reasoning} if answer.reasoning else {}
    finish = "length" if answer.is_cut else "tool_calls" if calls else "stop"
    return {
        "id": "fake",
        "object": "chat.completion",
        "created": 0,
        "model": "fake",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": answer.tokens[0],
            "completion_tokens": answer.tokens[1],
            "total_tokens": sum(answer.tokens),
            "prompt_tokens_details": {"cached_tokens": answer.cached[0]},
        },
    }


def anthropic_body(answer):
    blocks = (
        [{"type": "thinking", "thinking": answer.reasoning, "signature": SIGNATURE}]
        if answer.reasoning
        else []
    )
    blocks += [{"type": "text", "text": answer.text}] if answer.text else []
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
        "stop_reason": "max_tokens" if answer.is_cut else "tool_use" if answer.calls else "end_turn",
        "usage": {
            "input_tokens": answer.tokens[0] - sum(answer.cached),
            "cache_read_input_tokens": answer.cached[0],
            "cache_creation_input_tokens": answer.cached[1],
            "output_tokens": answer.tokens[1],
        },
    }


def ollama_body(answer):
    calls = [{"function": without_none({"name": c.name, "arguments": c.arguments})} for c in answer.calls]
    return {
        "model": "fake",
        "message": without_none(
            {
                "role": "assistant",
                "content": answer.text,
                "thinking": answer.reasoning or None,
                "tool_calls": calls or None,
            }
        ),
        "done": True,
        "done_reason": "length" if answer.is_cut else "stop",
        "prompt_eval_count": answer.tokens[0],
        "eval_count": answer.tokens[1],
    }


def gemini_body(answer):
    parts = [{"text": answer.text}] if answer.text else []
    signed = {"thoughtSignature": SIGNATURE} if answer.reasoning else {}
    parts += [
        {"functionCall": {"name": call.name, "args": call.arguments}, **signed} for call in answer.calls
    ]
    finish = "MAX_TOKENS" if answer.is_cut else "STOP"
    usage = {"promptTokenCount": answer.tokens[0], "candidatesTokenCount": answer.tokens[1]}
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish, "index": 0}],
        "usageMetadata": usage | {"totalTokenCount": sum(answer.tokens)},
    }


# Each stream is a list of its parts, with HALFWAY in the middle of the text.
HALFWAY = None


def halves(text, part):
    middle = len(text) // 2
    return [part(text[:middle]), HALFWAY, part(text[middle:])] if text else [HALFWAY]


def words(text, part):
    return [part(f"{word} ") for word in text.split()]


def event(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def openai_stream(answer):
    body = openai_body(answer)
    [choice], usage = body.pop("choices"), body.pop("usage")
    body["object"] = "chat.completion.chunk"

    def chunk(finish=None, **delta):
        return event(body | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    calls = enumerate(choice["message"]["tool_calls"] or [])
    return [
        chunk(role="assistant", **({"reasoning_content": answer.reasoning} if answer.reasoning else {})),
        *(words if answer.pace else halves)(answer.text, lambda text: chunk(content=text)),
        *(chunk(tool_calls=[{"index": index, **call}]) for index, call in calls),
        chunk(choice["finish_reason"]),
        event(body | {"choices": [], "usage": usage}),
        "data: [DONE]\n\n",
    ]


def anthropic_stream(answer):
    body = anthropic_body(answer)

    def named(kind, **data):
        return event({"type": kind, **data}, kind)

    parts = [named("message_start", message=body | {"content": [], "stop_reason": None})]
    for index, block in enumerate(body["content"]):

        def delta(kind, index=index, **data):
            return named("content_block_delta", index=index, delta={"type": kind, **data})

        if block["type"] == "text":
            empty, deltas = {"text": ""}, halves(block["text"], lambda text: delta("text_delta", text=text))
        elif block["type"] == "thinking":
            empty = {"thinking": "", "signature": ""}
            deltas = [
                delta("thinking_delta", thinking=block["thinking"]),
                delta("signature_delta", signature=SIGNATURE),
            ]
        else:
            written = block["input"] if isinstance(block["input"], str) else json.dumps(block["input"])
            empty, deltas = {"input": {}}, [delta("input_json_delta", partial_json=written)]
        start = named("content_block_start", index=index, content_block=block | empty)
        parts += [start, *deltas, named("content_block_stop", index=index)]
    ending = named("message_delta", delta={"stop_reason": body["stop_reason"]}, usage=body["usage"])
    return [*parts, ending, named("message_stop")]


def ollama_stream(answer):
    body = ollama_body(answer)

    def line(**fields):
        message = {"role": "assistant", "content": "", **fields}
        return json.dumps({"model": "fake", "message": message, "done": False}) + "\n"

    thinking, calls = body["message"].get("thinking"), body["message"].get("tool_calls")
    return [
        *([line(thinking=thinking)] if thinking else []),
        *halves(answer.text, lambda text: line(content=text)),
        *([line(tool_calls=calls)] if calls else []),
        json.dumps(body | {"message": {"role": "assistant", "content": ""}}) + "\n",
    ]


ROUTES = {
    r"/v1/chat/completions|/openai/deployments/.+/chat/completions\?.+": (openai_body, openai_stream),
    r"/v1/messages": (anthropic_body, anthropic_stream),
    r"/api/chat": (ollama_body, ollama_stream),
    r".*/models/.+:(generate|streamGenerate)Content.*": (
        gemini_body,
        lambda answer: [event(gemini_body(answer))],
    ),
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = next((route for path, route in ROUTES.items() if re.fullmatch(path, self.path)), None)
        if route is None:
            self.send_error(404)
            return
        self.server.requests.append(body)
        self.server.paths.append(self.path)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        answer = self.server.respond(body)
        time.sleep(answer.delay)
        is_stream = answer.status == 200 and (body.get("stream") or "streamGenerate" in self.path)
        if answer.raw is not None:
            parts = [answer.raw]
        elif answer.status != 200:
            parts = [json.dumps({"type": "error", "error": {"type": "fake_error", "message": answer.text}})]
        else:
            parts = route[1](answer) if is_stream else [json.dumps(route[0](answer))]
        # The client hangs up when it times out.
        with contextlib.suppress(ConnectionError):
            self.send_response(answer.status)
            self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            while answer.blanks_until and not answer.blanks_until.wait(0.1):
                self.wfile.write(b"\n")
            for part in parts:
                if part is not HALFWAY:
                    self.wfile.write(part.encode())
                    time.sleep(answer.pace)
                    continue
                if answer.halfway:
                    answer.halfway.wait(120)
                if answer.dies:
                    return

    def log_message(self, *args):
        pass


class FakeProvider(ThreadingHTTPServer):
    """Set `respond` to a function from a request body to an Answer, or call `script`."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []
        self.headers = []
        self.paths = []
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
