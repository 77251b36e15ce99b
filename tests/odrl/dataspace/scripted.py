"""A partner that does as it is told. It follows the protocol's text, and imports nothing of Parley's."""

import json
import os
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

from jsonschema import Draft201909Validator
from referencing import Registry, Resource

CONTEXT = ["https://w3id.org/dspace/2025/1/context.jsonld"]
TOKEN = "the-partners-secret"
NAME, DATASET = "urn:example:partner", "urn:example:weather"
# Each letter of the test kit's sequences: the route, the type, and the state that follows.
MESSAGES = {
    "R": ("request", "ContractRequestMessage", "REQUESTED"),
    "O": ("offers", "ContractOfferMessage", "OFFERED"),
    "Acc": ("events", "ContractNegotiationEventMessage", "ACCEPTED"),
    "Agr": ("agreement", "ContractAgreementMessage", "AGREED"),
    "V": ("agreement/verification", "ContractAgreementVerificationMessage", "VERIFIED"),
    "Fin": ("events", "ContractNegotiationEventMessage", "FINALIZED"),
    "T": ("termination", "ContractNegotiationTerminationMessage", "TERMINATED"),
}


def uses(count, operator="lteq", **more):
    limit = {"leftOperand": "odrl:count", "operator": operator, "rightOperand": str(count)}
    return {"permission": [{"action": "use", "constraint": [limit], **more}]}


@cache
def official_schemas():
    folder = Path(os.environ.get("PARLEY_SAMPLES", "/nowhere"), "dataspace")
    return {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*/*-schema.json")}


def validate(body):
    """Against the official schemas where they are at hand, and against their chief rules everywhere."""
    name = "".join(f"-{c.lower()}" if c.isupper() else c for c in body.get("@type", "ProtocolVersion"))[1:]
    if schemas := official_schemas():
        registry = Registry().with_resources((s["$id"], Resource.from_contents(s)) for s in schemas.values())
        Draft201909Validator(schemas[f"{name}-schema"], registry=registry).validate(body)
    assert name == "protocol-version" or CONTEXT[0] in body["@context"]
    policy = body.get("offer") or body.get("agreement") or {}
    for rule in policy.get("permission", []) + policy.get("obligation", []):
        assert isinstance(rule["action"], str) and "target" not in rule
        assert not any(
            isinstance(term.get("rightOperand"), int | float) for term in rule.get("constraint", [])
        )


def call(url, body=None, token=None):
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        response = build_opener(ProxyHandler({})).open(Request(url, data, headers), timeout=60)
    except HTTPError as error:
        response = error
    with response:
        return response.status, json.loads(response.read())


class ScriptedPartner:
    def __init__(self):
        self.catalogue = uses(10)
        self.inbox, self.paths = [], []
        # What to answer to the next messages in place of an acknowledgement: a status, or a function.
        self.answers = []
        # Answers to the paths that it would otherwise know better, or not at all.
        self.pages = {}
        self.state = None
        self.own_pid, self.pids = uuid4().urn, {}
        self.parley = self.token = self.terms = None
        self.call = call
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}/connector"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def _handler(self):
        partner = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                partner.paths.append(self.path)
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                is_known = self.headers["Authorization"] == f"Bearer {TOKEN}"
                status, reply = partner._answer(self.path, body) if is_known else (404, {})
                content = json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = answer

            def log_message(self, *_):
                pass

        return Handler

    def _answer(self, path, body):
        if path in self.pages:
            return self.pages[path]
        if path == "/connector/.well-known/dspace-version":
            return 200, {"protocolVersions": [{"version": "2025-1", "path": "/v1", "binding": "HTTPS"}]}
        if path == f"/connector/v1/catalog/datasets/{DATASET}":
            offer = {"@id": "urn:example:listed", "@type": "Offer", **self.catalogue}
            contexts = [*CONTEXT, "https://w3id.org/edc/dspace/v0.0.1"]
            return 200, {"@context": contexts, "@id": DATASET, "@type": "Dataset", "hasPolicy": [offer]}
        is_first = path == "/connector/v1/negotiations/request"
        if not (is_first or path.startswith(f"/connector/v1/negotiations/{self.own_pid}")):
            return 404, {}
        status = 201 if is_first else 200
        if body:
            if is_first:
                self.own_pid = (
                    uuid4().urn if self.pids.get("consumerPid") != body["consumerPid"] else self.own_pid
                )
                self.pids = {"providerPid": self.own_pid, "consumerPid": body["consumerPid"]}
            self._note_terms(body)
            self.inbox.append((path, body))
            answer = self.answers.pop(0) if self.answers else status
            status = answer() if callable(answer) else answer
        return status, {"@context": CONTEXT, "@type": "ContractNegotiation", **self.pids, "state": self.state}

    def _note_terms(self, body):
        if offer := body.get("offer"):
            self.terms = {
                key: offer[key] for key in ("permission", "obligation", "prohibition") if key in offer
            }

    def message(self, letter, terms=None, **changes):
        route, type_, state = MESSAGES[letter]
        body = {"@context": CONTEXT, "@type": type_, **self.pids}
        if letter in ("R", "O"):
            body["offer"] = {"@id": uuid4().urn, "@type": "Offer", "target": DATASET, **terms}
            if not self.pids:
                body["consumerPid" if letter == "R" else "providerPid"] = self.own_pid
                body["callbackAddress"] = f"{self.url}/v1/"
        elif letter == "Agr":
            parties = {"target": DATASET, "assigner": NAME, "assignee": "urn:example:parley"}
            body["agreement"] = {"@id": uuid4().urn, "@type": "Agreement", **parties, **(terms or self.terms)}
        elif route == "events":
            body["eventType"] = state
        return route, body | changes

    def post(self, route, body, token=None):
        place = "".join(f"{pid}/" for pid in self.pids.values() if pid != self.own_pid)
        status, reply = self.call(f"{self.parley}/negotiations/{place}{route}", body, token or self.token)
        validate(reply)
        if status == 201:
            self.pids = {name: reply[name] for name in ("providerPid", "consumerPid")}
        if status < 300:
            self._note_terms(body)
        return status, reply

    def send(self, letter, terms=None, **changes):
        return self.post(*self.message(letter, terms, **changes))[0]

    def take(self, letter):
        """The one message that has arrived, which must be of this kind."""
        [(path, body)], self.inbox = self.inbox, []
        route, type_, state = MESSAGES[letter]
        validate(body)
        assert path.endswith(f"/{route}") and body["@type"] == type_, body
        assert body.get("eventType", state) == state
        assert all(body.get(name, pid) == pid for name, pid in self.pids.items())
        return body

    def parleys_state(self):
        [pid] = (pid for pid in self.pids.values() if pid != self.own_pid)
        status, reply = self.call(f"{self.parley}/negotiations/{pid}", None, self.token)
        validate(reply)
        assert status == 200
        return reply["state"]
