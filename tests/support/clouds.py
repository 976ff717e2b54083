"""Bedrock, Vertex and Azure on loopback, each with its token endpoint. They follow the clouds' docs."""

import base64
import hashlib
import hmac
import io
import json
import re
import secrets
import struct
import threading
import time
import zlib
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote

import jwt

from tests.support import streams, wires
from tests.support.endpoint import Endpoint, Http, Stream, _Handler, error
from tests.support.loopback import LoopbackHttpServer
from tests.support.network import private_key, private_pem, serve_tls
from tests.support.wires import Answer
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.providers.catalog import PROVIDERS, base_url_of
from thinkingbox.models.providers.clouds import token_renewal

CLOUDS = {
    "bedrock": "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "bedrock-mantle": "anthropic.claude-opus-4-7",
    "vertex": "claude-sonnet-4-5@20250929",
    "vertex-gemini": "gemini-2.5-pro",
    "foundry": "claude-sonnet-4-5",
    "azure": "gpt-5",
}
REGION, LOCATION, PROJECT = "eu-west-3", "europe-west1", "a-project"
_PLACE = f"/v1/projects/{PROJECT}/locations/{LOCATION}"
_ROUTES = {
    "bedrock": r"/model/(?P<model>[^/]+)/invoke(?P<stream>-with-response-stream)?",
    "bedrock-mantle": r"/anthropic/v1/messages",
    "vertex": rf"{_PLACE}/publishers/anthropic/models/(?P<model>[^/:]+):(rawPredict|(?P<stream>streamRawPredict))",
    "vertex-gemini": rf"{_PLACE}/endpoints/openapi/chat/completions",
    "foundry": r"/anthropic/v1/messages",
    "azure": r"/openai/v1/(responses|chat/completions)",
}


class Issuer(LoopbackHttpServer):
    """AWS's endpoint for a container's credentials, Google's OAuth endpoint, or Entra ID."""

    def __init__(self):
        super().__init__(_IssuerHandler)
        self.lifetime, self.is_revoked, self.failures, self.scopes = 3600, False, 0, set()
        self.issued, self.valid, self.aws_secrets = [], set(), {}
        self.may_answer = threading.Event()
        self.may_answer.set()

    def issue(self):
        token = secrets.token_urlsafe(30)
        self.issued.append(token)
        self.valid.add(token)
        return token


class _IssuerHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self._is_willing():
            token, key, secret = self.server.issue(), f"ASIA{secrets.token_hex(8).upper()}", secrets.token_urlsafe(30)
            self.server.aws_secrets[key] = secret
            end = datetime.fromtimestamp(time.time() + self.server.lifetime, UTC).isoformat()
            self._send(200, {"AccessKeyId": key, "SecretAccessKey": secret, "Token": token, "Expiration": end})

    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"])).decode()
        form = {name: values[0] for name, values in parse_qs(sent).items()}
        if "assertion" in form:
            public = private_key().public_key()
            form = jwt.decode(form["assertion"], public, ["RS256"], audience="https://oauth2.googleapis.com/token")
        self.server.scopes.add(form["scope"])
        if self._is_willing():
            self._send(
                200, {"access_token": self.server.issue(), "expires_in": self.server.lifetime, "token_type": "Bearer"}
            )

    def _is_willing(self):
        self.server.may_answer.wait()
        if not (self.server.is_revoked or self.server.failures):
            return True
        self.server.failures = max(0, self.server.failures - 1)
        self._send(400, {"error": "invalid_grant", "error_description": "The grant is not valid."})
        return False

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


class Cloud(Endpoint):
    """A cloud's model endpoint. Entering it also sets the variables that point the cloud's library to the issuer."""

    def __init__(self, provider, monkeypatch):
        super().__init__()
        self.RequestHandlerClass = _CloudHandler
        self.provider, self.issuer, self.models, self.tokens = provider, Issuer(), [], []
        self.url, self.model = self.url.removesuffix("/v1"), f"{provider}/{CLOUDS[provider]}"
        self.flags = ["-m", self.model, "--base-url", self.url]
        for name, value in getattr(self, f"_{PROVIDERS[provider].cloud}_variables")(monkeypatch).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(token_renewal, "_WAITS", (0.001,) * 3)
        self.spec = ModelSpec(name=self.model, base_url=base_url_of(PROVIDERS[provider], self.url, "--base-url"))

    def _aws_variables(self, monkeypatch):
        monkeypatch.setattr("botocore.utils.ContainerMetadataFetcher.RETRY_ATTEMPTS", 1)
        monkeypatch.setattr("botocore.utils.ContainerMetadataFetcher.SLEEP_TIME", 0)
        return {
            "AWS_REGION": REGION,
            "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"http://127.0.0.1:{self.issuer.server_port}/",
        }

    def _google_variables(self, monkeypatch):
        account = {"type": "service_account", "project_id": PROJECT, "client_email": "runner@example.com"}
        account |= {"private_key": private_pem(), "token_uri": f"http://127.0.0.1:{self.issuer.server_port}/token"}
        file = Path("account.json").resolve()
        file.write_text(json.dumps(account))
        return {"GOOGLE_APPLICATION_CREDENTIALS": str(file), "GOOGLE_CLOUD_LOCATION": LOCATION}

    def _azure_variables(self, monkeypatch):
        monkeypatch.delenv("REQUESTS_CA_BUNDLE", raising=False)
        file = Path("federated-token").resolve()
        file.write_text("a-federated-token")
        return {
            "SSL_CERT_FILE": serve_tls(self.issuer),
            "AZURE_AUTHORITY_HOST": f"https://127.0.0.1:{self.issuer.server_port}",
            "AZURE_TENANT_ID": "a-tenant",
            "AZURE_CLIENT_ID": "a-client",
            "AZURE_FEDERATED_TOKEN_FILE": str(file),
        }

    def __enter__(self):
        self.issuer.__enter__()
        return super().__enter__()

    def __exit__(self, *exception):
        self.issuer.may_answer.set()
        self.issuer.__exit__()
        super().__exit__()


class _CloudHandler(_Handler):
    def do_POST(self):
        connection, self._sent = self.rfile, self.rfile.read(int(self.headers["Content-Length"]))
        self.rfile = io.BytesIO(self._sent)
        try:
            super().do_POST()
        finally:
            self.rfile = connection

    def _answer(self, request):
        provider = self.server.provider
        route = re.fullmatch(_ROUTES[provider], self.path)
        if route is None:
            return Http(404)
        if refusal := self._refusal_of_credential() or self._refusal_of_fields(request):
            return refusal
        self.server.models.append(unquote(route.groupdict().get("model") or request["model"]))
        wire = "chat" if "/chat/" in self.path else "responses" if provider == "azure" else "messages"
        plain = {name: value for name, value in request.items() if name not in ("anthropic_version", "anthropic_beta")}
        if objection := wires.objection(wire, plain | {"model": self.server.models[-1]}):
            return error(400, objection)
        answer = self.server.answer(request)
        if not isinstance(answer, Answer):
            return answer
        body = getattr(wires, wire)(answer)
        if not route.groupdict().get("stream", request.get("stream")):
            return Http(200, body)
        if provider == "bedrock":
            return Stream([chunk_frame(data) for _, data in streams.events(wire, body)], AWS_FRAMES)
        return Stream([b"".join(map(streams.encoded, streams.events(wire, body)))])

    def _refusal_of_credential(self):
        authorization = self.headers.get("Authorization", "")
        if authorization.startswith("AWS4") and not self._is_signed(authorization):
            return Http(
                403, {"message": "The request signature we calculated does not match the signature you provided."}
            )
        token = self.headers["X-Amz-Security-Token"] or authorization.removeprefix("Bearer ") or self.headers["api-key"]
        if token in self.server.issuer.valid:
            self.server.tokens.append(token)
            return None
        if self.server.provider.startswith("bedrock"):
            kind = {"x-amzn-ErrorType": "ExpiredTokenException"}
            return Http(403, {"message": "The security token included in the request is expired"}, kind)
        return error(401, f"Request had invalid authentication credentials: {token}")

    def _is_signed(self, authorization):
        """Whether the request has a valid Signature Version 4, as AWS's guide defines it."""
        given = dict(re.findall(r"(\w+)=([^, ]+)", authorization))
        key, names, moment = given["Credential"].partition("/")[0], given["SignedHeaders"], self.headers["X-Amz-Date"]
        scope = [moment[:8], REGION, self.server.provider, "aws4_request"]
        headers = "".join(f"{name}:{' '.join(self.headers[name].split())}\n" for name in names.split(";"))
        canonical = "\n".join(["POST", quote(self.path), "", headers, names, hashlib.sha256(self._sent).hexdigest()])
        text = "\n".join(["AWS4-HMAC-SHA256", moment, "/".join(scope), hashlib.sha256(canonical.encode()).hexdigest()])
        signature = f"AWS4{self.server.issuer.aws_secrets.get(key)}".encode()
        for part in [*scope, text]:
            signature = hmac.digest(signature, part.encode(), "sha256")
        return signature.hex() == given["Signature"]

    def _refusal_of_fields(self, request):
        provider = self.server.provider
        version = request.get("anthropic_version") or self.headers["anthropic-version"]
        extra = {"bedrock": ["model", "stream", "cache_control"], "vertex": ["model", "cache_control"]}.get(
            provider, []
        )
        if version == "2026-10-21":
            extra = [*extra, "temperature", "top_p", "top_k"]
        if provider == "bedrock" and version != "bedrock-2023-05-31":  # As for every model before Claude 4.7.
            return Http(400, {"message": f"Invalid API version: {version}"})
        refused = [name for name in extra if name in request]
        return Http(400, {"message": f"{refused[0]}: Extra inputs are not permitted"}) if refused else None


AWS_FRAMES = "application/vnd.amazon.eventstream"


def chunk_frame(event):
    payload = {"bytes": base64.b64encode(json.dumps(event).encode()).decode()}
    return _frame({":message-type": "event", ":event-type": "chunk"}, payload)


def exception_frame(kind, message):
    return _frame({":message-type": "exception", ":exception-type": kind}, {"message": message})


def _frame(headers, payload):
    """Return one message of AWS's event stream."""
    head = b""
    for name, value in (headers | {":content-type": "application/json"}).items():
        head += bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(head) + len(body), len(head))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + head + body
    return message + struct.pack(">I", zlib.crc32(message))
