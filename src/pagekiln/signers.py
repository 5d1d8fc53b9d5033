"""Opens a key by its name, which is a file's path or a KMS key."""

import os
from collections.abc import Callable
from pathlib import Path

from pagekiln.errors import PagekilnError
from pagekiln.local.files import StrPath, read_bytes
from pagekiln.local.key_file import FileKey
from pagekiln.model.signer import Signer, SigningKey
from pagekiln.sign.chain import checked_signer, read_certificates

Password = str | Callable[[], str | None] | None


def load_signer(key: StrPath, *certificates: StrPath, password: Password = None) -> Signer:
    """`key` is a PKCS#12 or PEM file, `kms:` and a key's ID or alias, or its ARN.

    `certificates` are files with what the key's own file lacks of its chain. Raises `PagekilnError` unless
    they match the key and may sign today. Without `password`, `PAGEKILN_SIGN_PASSWORD` is used.
    """
    opened = open_key(key, password)
    found = [each for file in certificates for each in read_certificates(read_bytes(Path(file)), str(file))]
    found += opened.certificates if isinstance(opened, FileKey) else []
    if not found:
        raise PagekilnError(
            "invalid_certificate", "the key comes with no certificate; give one (--certificate)"
        )
    return checked_signer(opened, found)


def open_key(key: StrPath, password: Password = None) -> SigningKey:
    if is_kms(name := os.fspath(key)):
        from pagekiln.aws.kms import KmsKey

        return KmsKey(name.removeprefix("kms:"))
    ask = password if callable(password) else lambda: password or os.environ.get("PAGEKILN_SIGN_PASSWORD")
    return FileKey(read_bytes(Path(key)), name, ask)


def is_kms(name: str) -> bool:
    return name.startswith(("kms:", "arn:"))
