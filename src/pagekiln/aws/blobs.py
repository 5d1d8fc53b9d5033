"""Files in S3, with presigned links."""

import contextlib
import math
from collections.abc import Iterator

from pagekiln.aws.clients import client, explained
from pagekiln.errors import PagekilnError
from pagekiln.model import limits
from pagekiln.model.downloads import download_headers


class S3Blobs:
    def __init__(self, bucket: str) -> None:
        # The global endpoint redirects for a new bucket's first day, which breaks a signature.
        self._client = client("s3", signature_version="s3v4")
        if self._client.meta.endpoint_url.endswith(".amazonaws.com"):
            self._client = client("s3", signature_version="s3v4", s3={"addressing_style": "virtual"})
        self._bucket = bucket

    def put(self, name: str, content: bytes) -> None:
        with explained("S3"):
            self._client.put_object(Bucket=self._bucket, Key=name, Body=content)

    def get(self, name: str, most: float = math.inf) -> bytes | None:
        with explained("S3"), contextlib.suppress(self._client.exceptions.NoSuchKey):
            found = self._client.get_object(Bucket=self._bucket, Key=name)
            with contextlib.closing(found["Body"]) as body:
                if found["ContentLength"] > most:
                    raise PagekilnError("too_large", f"the upload is larger than {limits.mib(int(most))}")
                return bytes(body.read())
        return None

    def get_upload(self, name: str) -> bytes | None:
        return self.get(name, limits.INPUT_BYTES)

    def delete(self, name: str) -> None:
        with explained("S3"):
            self._client.delete_object(Bucket=self._bucket, Key=name)

    def each(self, folder: str, after: str = "") -> Iterator[tuple[str, float]]:
        start = {"StartAfter": after} if after else {}
        with explained("S3"):
            for page in self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=folder, **start
            ):
                yield from (
                    (item["Key"], item["LastModified"].timestamp()) for item in page.get("Contents", ())
                )

    def link(self, name: str, seconds: int, save_as: str) -> str:
        headers = {
            "Response" + header.replace("-", ""): value for header, value in download_headers(save_as).items()
        }
        return self._link("get_object", name, seconds, headers)

    def upload_link(self, name: str, seconds: int) -> str:
        return self._link("put_object", name, seconds, {})

    def _link(self, action: str, name: str, seconds: int, more: dict[str, str]) -> str:
        with explained("S3"):
            return str(
                self._client.generate_presigned_url(
                    action, {"Bucket": self._bucket, "Key": name} | more, seconds
                )
            )
