"""A client and a server on Python's ssl, which know nothing of kemkit.

peer.py server CERTIFICATE KEY       listens on a free port of 127.0.0.1, and answers once
peer.py client ADDRESS CERTIFICATE
"""

import socket
import ssl
import sys


def serve(certificate: str, key: str) -> None:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(f"listening on 127.0.0.1:{listener.getsockname()[1]}", flush=True)
        with context.wrap_socket(listener.accept()[0], server_side=True) as connection:
            connection.recv(4096)
            connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n")


def connect(address: str, certificate: str) -> None:
    host, port = address.split(":")
    context = ssl.create_default_context(cafile=certificate)
    plain = socket.create_connection((host, int(port)), timeout=60)
    with context.wrap_socket(plain, server_hostname="localhost") as connection:
        connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
        print(connection.makefile().read())


if __name__ == "__main__":
    role, first, second = sys.argv[1:]
    (serve if role == "server" else connect)(first, second)
