"""Tests against a real model server, for `make test-models`. Without a model they are not collected."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import httpx
import pytest
from django.core.management import call_command

collect_ignore_glob = [] if os.environ.get("PARLEY_TEST_MODEL") else ["test_*.py"]


class Recorder(BaseHTTPRequestHandler):
    """Passes each call on as it streams, and keeps the reply's bytes."""

    def do_POST(self):
        body, parts = self.rfile.read(int(self.headers["Content-Length"])), []
        headers = {"Content-Type": "application/json"}
        with httpx.stream(
            "POST", self.server.origin + self.path, content=body, headers=headers, timeout=None
        ) as reply:
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply.headers["Content-Type"])
            self.end_headers()
            for part in reply.iter_bytes():
                parts.append(part)
                self.wfile.write(part)
        record = {"sent": json.loads(body), "status": reply.status_code, "raw": b"".join(parts).decode()}
        self.server.replies.append(record)

    def log_message(self, *args):
        pass


@pytest.fixture
def real_model(db, tmp_path):
    """The model as `parley model add` sets it up. Its replies are saved beside the test's screenshots."""
    from parley.llm.models import LanguageModel

    url = urlsplit(os.environ["PARLEY_TEST_MODEL_URL"])
    assert url.netloc, "Give the address of a model server that needs no key, as URL=."
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as recorder:
        recorder.origin, recorder.replies = f"{url.scheme}://{url.netloc}", []
        threading.Thread(target=recorder.serve_forever, daemon=True).start()
        options = ["--base-url", f"http://127.0.0.1:{recorder.server_port}{url.path}", "--timeout", "900"]
        call_command("model", "add", "Real", "--model", os.environ["PARLEY_TEST_MODEL"], *options)
        yield LanguageModel.objects.get()
        recorder.shutdown()
    (tmp_path / "replies.json").write_text(json.dumps(recorder.replies, indent=1))
    print(f"The replies and screenshots are in {tmp_path}.")
