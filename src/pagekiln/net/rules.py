"""Which hosts and addresses may be reached. Pure functions: nothing here connects."""

import ipaddress
from collections.abc import Iterable

# IPv6 ranges whose last 32 bits are an IPv4 address that a gateway will reach.
_CARRIES_IPV4 = [ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::ffff:0:0/96")]
_GLOBAL_IPV6 = ipaddress.ip_network("2000::/3")
# Counted as global by some versions of Python, though they lead inwards. The last is Azure's host agent.
_NEVER = [ipaddress.ip_network(net) for net in ("192.0.0.0/24", "2002::/16", "2001::/23", "168.63.129.16/32")]


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if any(ip in net for net in _CARRIES_IPV4):
        ip = ipaddress.IPv4Address(int(ip) & 0xFFFF_FFFF)
    if ip.version == 6 and ip not in _GLOBAL_IPV6:
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in _NEVER)


def is_listed(host: str, port: int, allowed: Iterable[str]) -> bool:
    """Whether the operator has listed this host, as `name`, `name:port` or `*.domain`."""
    host = f"[{host}]" if ":" in host else host.lower().removesuffix(".")
    for entry in allowed:
        for name in (host, f"{host}:{port}"):
            if name == entry or (entry.startswith("*.") and name.endswith(entry[1:])):
                return True
    return False
