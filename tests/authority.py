"""A certificate authority, with its revocation list and timestamps on loopback."""

import asyncio
import threading
from collections import Counter
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from asn1crypto import keys, tsp
from asn1crypto import x509 as asn1
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, pkcs12
from pyhanko.sign.timestamps import DummyTimeStamper

SIGNS = x509.KeyUsage(True, True, *[False] * 7)
ISSUES = x509.KeyUsage(*[False] * 5, True, True, False, False)
DAY = timedelta(1)


def new_key(kind="ecdsa"):
    if kind == "rsa":
        return rsa.generate_private_key(65537, 2048)
    return ec.generate_private_key(ec.SECP384R1() if kind == "p384" else ec.SECP256R1())


def pem(*certificates):
    return b"".join(certificate.public_bytes(Encoding.PEM) for certificate in certificates)


class Authority(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.folder = f"http://127.0.0.1:{self.server_port}", folder
        self.hits, self.down, self.revoked, self.issuers = Counter(), set(), [], {}
        for name, parent in [("Root", "Root"), ("Issuing", "Root")]:
            self.issuers[name] = key = new_key()
            extensions = [ISSUES, x509.BasicConstraints(True, None)]
            setattr(self, name.lower(), self.issue(key.public_key(), name, extensions, parent))
        self.root_file = folder / "root.pem"
        self.root_file.write_bytes(pem(self.root))
        key = new_key("rsa")
        usage = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING])
        clock = self.issue(key.public_key(), "Clock", [SIGNS, usage], "Root")
        self.stamper = DummyTimeStamper(
            asn1.Certificate.load(clock.public_bytes(Encoding.DER)),
            keys.PrivateKeyInfo.load(
                key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, serialization.NoEncryption())
            ),
        )
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def issue(self, public_key, name, extensions=(SIGNS,), issuer="Issuing", start=-DAY, end=30 * DAY):
        now, serial = datetime.now(UTC), x509.random_serial_number()
        builder = x509.CertificateBuilder(
            _name(issuer), _name(name), public_key, serial, now + start, now + end
        )
        for extension in extensions:
            builder = builder.add_extension(extension, True)
        if name != issuer:
            point = x509.DistributionPoint(
                [x509.UniformResourceIdentifier(f"{self.url}/crl/{issuer}")], None, None, None
            )
            builder = builder.add_extension(x509.CRLDistributionPoints([point]), False)
        return builder.sign(self.issuers[issuer], hashes.SHA256())

    def p12(self, name="Acme Ltd", kind="ecdsa", password=None, **details):
        key = new_key(kind)
        self.last = self.issue(key.public_key(), name, **details)
        lock = (
            serialization.BestAvailableEncryption(password.encode())
            if password
            else serialization.NoEncryption()
        )
        file = self.folder / f"{self.last.serial_number}.p12"
        file.write_bytes(
            pkcs12.serialize_key_and_certificates(None, key, self.last, [self.root, self.issuing], lock)
        )
        return file

    def crl(self, issuer):
        now = datetime.now(UTC)
        revoked = [x509.RevokedCertificateBuilder(serial, now - DAY).build() for serial in self.revoked]
        builder = x509.CertificateRevocationListBuilder(_name(issuer), now - DAY, now + DAY, [], revoked)
        return builder.sign(self.issuers[issuer], hashes.SHA256()).public_bytes(Encoding.DER)


def _name(text):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer("crl", "application/pkix-crl", self.server.crl(self.path.rpartition("/")[2]))

    def do_POST(self):
        request = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
        stamp = asyncio.run(self.server.stamper.async_request_tsa_response(request))
        self._answer("time", "application/timestamp-reply", stamp.dump())

    def _answer(self, service, kind, body):
        self.server.hits[service] += 1
        self.send_response(503 if service in self.server.down else 200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass
