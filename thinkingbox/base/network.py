"""Chooses the proxy and the trusted certificates for a request, and explains a failure that either caused."""

import os
import re
import ssl
from dataclasses import dataclass
from functools import cache
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies

from thinkingbox.base.errors import InputError

_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")


@dataclass(frozen=True)
class Proxy:
    url: str
    source: str
    """The environment variable that names the proxy."""

    def __str__(self) -> str:
        """Describe the proxy without its user name and password."""
        return f"the proxy {urlsplit(self.url).netloc.rpartition('@')[2]} of {self.source}"


def client_options(url: str) -> dict[str, Any]:
    """Return the arguments of an `httpx` or `httpx2` client that talks to this address alone.

    Left to itself, a client sends loopback requests to the proxy, and fails on a variable that it would never use.
    """
    proxy = proxy_for(url)
    address = urlsplit(url)
    if address.scheme == "http" and is_loopback(address.hostname or ""):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        context = _ssl_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
    return {"proxy": proxy.url if proxy else None, "verify": context, "trust_env": False}


def proxy_for(url: str) -> Proxy | None:
    """Return the proxy that the environment names for this address. Loopback never goes through one."""
    address = urlsplit(url)
    named = getproxies()
    kind = address.scheme if named.get(address.scheme) else "all"
    proxy = named.get(kind, "").strip()
    exemptions = re.split(r"[\s,;]+", named.get("no", "").lower())
    if not proxy or is_loopback(address.hostname or "") or any(_exempts(entry, address) for entry in exemptions):
        return None
    variables = (f"{kind}_proxy", f"{kind.upper()}_PROXY")
    source = next((name for name in variables if os.environ.get(name)), "the system's settings")
    # Desktops write socks:// for SOCKS 5.
    proxy = re.sub(r"^socks://", "socks5://", proxy if "://" in proxy else f"http://{proxy}")
    if not _is_proxy_address(proxy):
        raise InputError(
            f"The proxy in {source} must look like http://HOST:PORT or socks5://HOST:PORT. "
            f"Correct it, or add {address.hostname} to NO_PROXY."
        )
    return Proxy(proxy, source)


def no_proxy_for_loopback() -> dict[str, str]:
    """Return the variables with which another program's clients send no loopback request to a proxy."""
    variables = {}
    for name in ("NO_PROXY", "no_proxy"):
        exempt = (os.environ.get(name) or os.environ.get(name.swapcase(), "")).strip()
        # curl and urllib take * for every host only if it stands alone.
        variables[name] = exempt if exempt == "*" else f"{exempt},127.0.0.1".lstrip(",")
    return variables


def _is_proxy_address(url: str) -> bool:
    try:
        address = urlsplit(url)
        is_complete = address.scheme in _PROXY_SCHEMES and bool(address.hostname) and address.port != 0
    except ValueError:
        return False
    return is_complete and url.isprintable() and " " not in address.netloc.rpartition("@")[2]


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified  # Servers print 0.0.0.0 as their address.


def _exempts(entry: str, address: SplitResult) -> bool:
    """Return whether an entry of NO_PROXY (`*`, a network, a host or a domain) covers the address."""
    host = address.hostname or ""
    entry = entry.rpartition("://")[2].rstrip("/")
    try:
        return ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        port = address.port or (443 if address.scheme == "https" else 80)
        domain = entry.removesuffix(f":{port}").lstrip("*.").strip("[]")
        return entry == "*" or (bool(domain) and f".{host}".endswith(f".{domain}"))


@cache
def _ssl_context(file: str | None, folder: str | None) -> ssl.SSLContext:
    """Return the context for these values of the certificate variables.

    Loading certificates is most of a client's cost.
    """
    import httpx2

    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        variable = "SSL_CERT_FILE" if file else "SSL_CERT_DIR"
        raise InputError(
            f"{variable} must name certificates in PEM form, and {file or folder} does not: {error}"
        ) from None


def exception_chain(error: BaseException | None) -> list[BaseException]:
    """Return the error and those that led to it, the outermost first."""
    causes: list[BaseException] = []
    while error is not None and error not in causes:
        causes.append(error)
        error = error.__cause__ or error.__context__
    return causes


def connection_advice(url: str, error: BaseException) -> str:
    """Return what to add to a connection's error if TLS or a proxy had a part in it, and otherwise nothing."""
    advice = ""
    causes = exception_chain(error)
    if proxy := proxy_for(url):
        advice += f" (through {proxy}; to go direct, add {urlsplit(url).hostname} to NO_PROXY)"
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        advice += " (its TLS certificate is not trusted; SSL_CERT_FILE names a company's certificate authority)"
    elif any(getattr(cause, "reason", None) in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE") for cause in causes):
        advice += " (it does not speak TLS, so its address may start with http://)"
    return advice
