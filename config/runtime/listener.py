"""A listener is the address that the web server listens on."""

import errno
import socket
from dataclasses import dataclass
from ipaddress import ip_address

from config.runtime.errors import StartupError


@dataclass(frozen=True)
class Listener:
    address: str
    port: int

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.address).is_loopback

    @property
    def host(self) -> str:
        """Returns the name by which a client on this machine reaches the server in a URL."""
        address = ip_address(self.address)
        if address.version == 6:
            return "[::1]" if address.is_unspecified else f"[{address}]"
        return "127.0.0.1" if address.is_unspecified else str(address)

    @property
    def url(self) -> str:
        return f"http://{self.host}:{self.port}"

    def check_free(self) -> None:
        """The web server binds with SO_REUSEPORT, and would silently share a port with another of its kind."""
        family = socket.AF_INET6 if ip_address(self.address).version == 6 else socket.AF_INET
        try:
            socket.create_server((self.address, self.port), family=family).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise StartupError(f"Port {self.port} is already in use; choose another with --port.") from error
            cause = (error.strerror or "").partition(" (")[0]
            raise StartupError(f"Daybook can't listen on {self.address}, port {self.port} ({cause}).") from error

    def is_accepting(self) -> bool:
        try:
            socket.create_connection((self.host.strip("[]"), self.port), timeout=1).close()
        except OSError:
            return False
        return True


def resolve(host: str, port: int) -> Listener:
    if not 0 < port < 65536:
        raise StartupError(f"--port must be between 1 and 65535, not {port}.")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise StartupError(f"--host {host} is not an address of this machine.") from error
    *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return Listener(str(address[0]), port)
