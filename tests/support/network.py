"""A certificate authority and a proxy, on loopback."""

import select
import socket
import ssl
from datetime import UTC, datetime, timedelta
from functools import cache
from ipaddress import ip_address
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.loopback import LoopbackServer

HOST = "model.invalid"
"""Only the proxy knows this name, and it takes every name to mean one port of loopback."""


@cache
def private_key():
    return rsa.generate_private_key(65537, 2048)


def private_pem():
    form = serialization.PrivateFormat.PKCS8
    return private_key().private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


@cache
def _certificate():
    name, now = x509.Name.from_rfc4514_string("CN=A company"), datetime.now(UTC)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1")), x509.DNSName(HOST)])
    builder = x509.CertificateBuilder(name, name, private_key().public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(hosts, critical=False).sign(private_key(), hashes.SHA256())
    return certificate.public_bytes(serialization.Encoding.PEM).decode()


def serve_tls(server):
    """Make a server that has not started speak TLS. Return the file of the certificate that a client must trust."""
    trusted, both = Path("company.pem").resolve(), Path("server.pem")
    trusted.write_text(_certificate())
    both.write_text(private_pem() + _certificate())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(both)
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    return str(trusted)


class Proxy(LoopbackServer, ThreadingTCPServer):
    """It speaks HTTP and SOCKS 5. With a `refusal` it answers every HTTP request with that status."""

    def __init__(self, port, refusal=None):
        super().__init__(_Forwarder)
        self.port, self.refusal, self.clients = port, refusal, 0
        self.address = f"127.0.0.1:{self.server_address[1]}"

    def handle_error(self, request, client_address):
        pass  # A client that has given up.


class _Forwarder(StreamRequestHandler):
    def handle(self):
        self.server.clients += 1
        client, first = self.connection, self.connection.recv(65536)
        if self.server.refusal:
            client.sendall(
                b"HTTP/1.1 %d No\r\nContent-Length: 9\r\nConnection: close\r\n\r\n<p>No</p>" % self.server.refusal
            )
            while client.recv(65536):
                pass
            return
        with socket.create_connection(("127.0.0.1", self.server.port)) as server:
            if first.startswith(b"\x05"):
                client.sendall(b"\x05\x00")
                client.recv(65536)
                client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            elif first.startswith(b"CONNECT"):
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                server.sendall(first)
            while True:
                [ready, *_], _, _ = select.select([client, server], [], [])
                if not (data := ready.recv(65536)):
                    return
                (server if ready is client else client).sendall(data)
