"""Sends requests through the provider's official SDK, and manages the credentials and connections for that."""

import json
import re
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import httpx2
from pydantic_core import PydanticSerializationError, to_json

from thinkingbox.base.errors import InputError
from thinkingbox.base.network import client_options, connection_advice, exception_chain, proxy_for
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.secret_detection import redact_possible_keys
from thinkingbox.models.providers.catalog import provider_of, require_key
from thinkingbox.models.providers.clouds.credentials import CREDENTIAL_CHAINS, Credential
from thinkingbox.models.providers.clouds.request_bodies import cloud_body
from thinkingbox.models.providers.clouds.token_renewal import CredentialRenewal
from thinkingbox.models.providers.headers import header_values
from thinkingbox.models.providers.sdks import sdk_client, sdk_of

_REQUESTS_PER_CLIENT = 32
_STALE_AWS_CREDENTIAL = re.compile(
    r"ExpiredToken|UnrecognizedClient|security token|has expired|is expired", re.IGNORECASE
)
"""Tells a stale credential from a missing permission, since AWS answers 403 to both."""
_PROXY_STATUSES = (403, 407, 502, 503, 504)


class ServerEvent(Protocol):
    """One event of a stream, as either SDK decodes it."""

    @property
    def event(self) -> str | None: ...

    @property
    def data(self) -> str: ...


@dataclass(frozen=True)
class OpenResponse:
    """A successful response whose body has not been read."""

    response: httpx2.Response
    decode: Callable[[AsyncIterator[bytes]], AsyncIterator[ServerEvent]]
    """The SDK's decoder, which turns `response.aiter_bytes()` into events, from SSE or from Bedrock's frames."""


class _Redirected(httpx2.RequestError):
    """A redirect leads to another host, which must not get the model's key and headers."""


class SdkClients:
    """The SDK clients of one model. There are several if many requests are in flight."""

    def __init__(self, spec: ModelSpec) -> None:
        self.provider = provider_of(spec.name)
        self.url = spec.base_url or ""
        require_key(self.provider, self.url)
        self.sdk: Any = sdk_of(self.provider)
        self._spec = spec
        self._headers = header_values(spec.headers)
        self.name = spec.name.partition("/")[2]
        """The model's name in a request."""
        if self.provider.name == "vertex-gemini" and "/" not in self.name:
            self.name = f"google/{self.name}"
        key = self._headers.get("authorization", "").removeprefix("Bearer ") or self.provider.key
        self._credential = Credential(key)
        self._renewal = None
        if self.provider.cloud and not key:
            self._renewal = CredentialRenewal(
                CREDENTIAL_CHAINS[self.provider.cloud], self.url, self.provider.key_variable
            )
        self._in_flight = Counter({self._new_http_client(): 0})
        self._sdk_clients: dict[httpx2.AsyncClient, Any] = {}
        """An SDK client for each HTTP client. A new credential replaces these, and keeps the connections."""

    def _new_http_client(self) -> httpx2.AsyncClient:
        hooks = {"request": [self._stay_on_host]}
        http: httpx2.AsyncClient = self.sdk.DefaultAsyncHttpxClient(**client_options(self.url), event_hooks=hooks)
        return http

    async def _stay_on_host(self, request: httpx2.Request) -> None:
        ours, theirs = httpx2.URL(self.url), request.url
        loses_tls = (ours.scheme, theirs.scheme) == ("https", "http")
        if self.url and ((theirs.host, theirs.port) != (ours.host, ours.port) or loses_tls):
            raise _Redirected(f"{theirs.scheme}://{theirs.netloc.decode()}")

    @contextmanager
    def _http_client(self) -> Iterator[httpx2.AsyncClient]:
        """Lend an HTTP client that has room for another request.

        One client is not enough: it scans all its connections for each request, keeps only 100 open, and allows 1,000.
        """
        with_room = (http for http, requests in self._in_flight.items() if requests < _REQUESTS_PER_CLIENT)
        http = next(with_room, None) or self._new_http_client()
        self._in_flight[http] += 1
        try:
            yield http
        finally:
            self._in_flight[http] -= 1

    def _sdk_client(self, http: httpx2.AsyncClient, credential: Credential) -> Any:
        if credential != self._credential:
            self._credential = credential
            self._sdk_clients = {}
        if http not in self._sdk_clients:
            self._sdk_clients[http] = sdk_client(self._spec, credential, self._headers, http)
        return self._sdk_clients[http]

    async def authorize(self) -> None:
        """Wait for a valid credential, if one must be fetched from a cloud."""
        if self._renewal:
            await self._renewal.current()

    async def close(self) -> None:
        if self._renewal:
            self._renewal.close()
        for http in self._in_flight:
            await http.aclose()

    def encode(self, body: Json) -> bytes:
        """Serialize a request. Left to an SDK, walking the history in Python would be most of a request's CPU time."""
        body = {"model": self.name, **body}
        try:
            return to_json(body)
        except PydanticSerializationError:  # A model has nested its arguments over 255 deep.
            return json.dumps(body).encode()

    @asynccontextmanager
    async def open(self, path: str, content: bytes, **options: Any) -> AsyncIterator[OpenResponse]:
        """Send one request, and yield once its headers have arrived. `options` are the SDK's, such as `headers`.

        Raises the SDK's own errors, or `InputError` if the setup is wrong and nothing was billed. If the connection
        breaks while the body is read, the Anthropic SDK raises its `APIConnectionError`, and the OpenAI SDK lets the
        errors of `httpx2` through.
        """
        with self._http_client() as http:
            response = await self._send_authorized(http, path, content, options)
            try:
                decoder = self._sdk_client(http, self._credential)._make_sse_decoder()
                yield OpenResponse(response, decoder.aiter_bytes)
            finally:
                await response.aclose()

    async def _send_authorized(
        self, http: httpx2.AsyncClient, path: str, content: bytes, options: Json
    ) -> httpx2.Response:
        """Send a request, and retry once with a new credential if it is refused, as a revoked one is."""
        credential = await self._renewal.current() if self._renewal else self._credential
        may_renew = True
        while True:
            try:
                return await self._send(self._sdk_client(http, credential), path, content, options)
            except self.sdk.APIStatusError as error:
                if not self.provider.cloud or not _refuses_credential(error.response):
                    raise
                if not (self._renewal and may_renew):
                    raise self._credential_error(error.response) from error
            credential = await self._renewal.replace_refused(credential)
            may_renew = False

    def _credential_error(self, response: httpx2.Response) -> InputError:
        refused = "the header Authorization" if "authorization" in self._headers else self.provider.credentials
        remedy = self._renewal.remedy if self._renewal else "If it is a token, it may have expired."
        return InputError(
            f"{self.url} refused {refused} (HTTP {response.status_code}: {self.quote(response.text)}). {remedy}"
        )

    async def _send(self, client: Any, path: str, content: bytes, options: Json) -> httpx2.Response:
        body: Json = {"content": content}
        if self.provider.wire == "messages" and self.provider.cloud in ("aws", "google"):
            # These clients choose their path by the request's model and by whether it streams.
            body = {"body": cloud_body(self.provider.name, json.loads(content))}
        try:
            response: httpx2.Response = await client.post(
                path, cast_to=httpx2.Response, stream=True, options=options, **body
            )
        except Exception as error:
            if isinstance(error.__cause__, _Redirected):
                raise InputError(
                    f"{self.url} redirects to {error.__cause__}. If that may have your key, give it as the address."
                ) from error
            if failure := self._proxy_failure(error):
                raise self.sdk.APIConnectionError(request=httpx2.Request("POST", self.url)) from failure
            raise
        return response

    def _proxy_failure(self, error: Exception) -> httpx2.TransportError | None:
        """Return the proxy's failure behind an error, in the cases where `httpx2` does not report it as one."""
        if any(type(cause).__module__.startswith("socksio") for cause in exception_chain(error)):
            return httpx2.ProxyError("The proxy does not speak SOCKS 5")
        if not isinstance(error, self.sdk.APIStatusError) or error.status_code not in _PROXY_STATUSES:
            return None
        # Without TLS, a proxy's own refusal looks like the server's, except that model servers answer in JSON.
        is_json = error.response.text.lstrip().startswith(("{", "["))
        if is_json or not self.url.startswith("http://") or proxy_for(self.url) is None:
            return None
        kind = httpx2.ReadTimeout if error.status_code == 504 else httpx2.ProxyError  # After a 504 it may be billed.
        return kind(f"HTTP {error.status_code}")

    def connection_failure(self, error: Exception) -> tuple[str, bool]:
        """Return why a request got no response, and whether it certainly never reached the provider."""
        unsent = httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError
        text = self.quote(str(error.__cause__ or "") or str(error)) + connection_advice(self.url, error)
        return text, any(isinstance(cause, unsent) for cause in exception_chain(error)[:2])

    def quote(self, text: str) -> str:
        """Make a server's text fit for a message: one short line with no secrets."""
        return " ".join(self.without_secrets(text).split())[:300]

    def without_secrets(self, text: str) -> str:
        """Redact the key and the secret headers, which some servers repeat in their errors."""
        secrets = [self._credential.token]
        secrets += [
            value.rpartition(" ")[2] for name, value in self._headers.items() if "$" in self._spec.headers[name]
        ]
        return redact_possible_keys(text, also=[secret for secret in secrets if len(secret) > 5])


def _refuses_credential(response: httpx2.Response) -> bool:
    said = f"{response.headers.get('x-amzn-errortype', '')} {response.text}"
    return response.status_code == 401 or (response.status_code == 403 and bool(_STALE_AWS_CREDENTIAL.search(said)))
