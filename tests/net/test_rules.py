"""Nothing here connects."""

import ipaddress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagekiln.net.rules import is_listed, is_public

PRIVATE = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "224.0.0.0/3",
]


@given(st.one_of(st.ip_addresses(network=network) for network in PRIVATE))
def test_a_private_address_is_refused_however_it_is_wrapped(address):
    six_to_four = ipaddress.IPv6Address(0x2002 << 112 | int(address) << 80)
    for text in (address, f"::ffff:{address}", f"64:ff9b::{address}", f"::{address}", six_to_four):
        assert not is_public(str(text))


@pytest.mark.parametrize(
    "address", ["::", "::1", "fe80::1%eth0", "fd00:ec2::254", "fec0::1", "ff02::1", "168.63.129.16"]
)
def test_other_inward_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800:21f:cb07::1", "64:ff9b::93.184.215.14"])
def test_public_addresses(address):
    assert is_public(address)


@pytest.mark.parametrize(
    ("host", "port", "listed"),
    [
        ("Files.Intranet.", 443, True),
        ("files.intranet.example.com", 443, False),
        ("a.b.corp", 80, True),
        ("notcorp", 80, False),
        ("10.0.0.5", 8080, True),
        ("10.0.0.5", 22, False),
        ("fd00::1", 80, True),
    ],
)
def test_listed_hosts(host, port, listed):
    assert is_listed(host, port, ["files.intranet", "*.corp", "10.0.0.5:8080", "[fd00::1]"]) == listed
