"""The documents that are measured. Each has data of its own, and a check of what was printed."""

import base64
import io
import json
import random
import re
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

import pypdfium2
from PIL import Image

ROOT = Path(__file__).parent.parent
TEMPLATE = (ROOT / "bench/templates/invoice.hbs").read_text()
_WORDS = ("steel", "oak", "brass", "linen", "hinge", "bracket", "panel", "washer", "large", "matte", "spare")


def invoice_data(seed: int, rows: int) -> dict[str, Any]:
    chance = random.Random(seed)

    def words(count: int) -> str:
        return " ".join(chance.choices(_WORDS, k=count)).capitalize()

    lines = []
    for row in range(rows):
        quantity, price = chance.randint(1, 40), Decimal(chance.randint(50, 90_000)).scaleb(-2)
        figures = {"quantity": quantity, "price": str(price), "amount": str(price * quantity)}
        lines.append({"sku": f"S{seed}N{row}E", "description": words(3), **figures})
    return {
        "number": f"INV{seed:07}",
        "date": f"2027-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
        "customer": {"name": words(2) + " Ltd", "street": f"{seed % 200} {words(1)} Road", "town": words(1)},
        "lines": lines,
        "total": str(sum(Decimal(line["amount"]) for line in lines)),
    }


@dataclass(frozen=True)
class Workload:
    rows: int = 20
    switches: tuple[str, ...] = ()
    """The parts of the template that are on."""
    assets: dict[str, bytes] = field(default_factory=dict)
    marks: tuple[bytes, ...] = ()
    """What the file must hold besides its text."""
    options: dict[str, Any] = field(default_factory=dict)

    def data(self, seed: int) -> dict[str, Any]:
        data = invoice_data(seed, self.rows) | dict.fromkeys(self.switches, True)
        if "contents" in self.switches:
            listed = data["lines"][:: max(self.rows // 40, 10)]
            data["contents"] = [line.setdefault("anchor", f"row-{n}") for n, line in enumerate(listed)]
        return data

    def request(self, seed: int) -> bytes:
        assets = {name: base64.b64encode(content).decode() for name, content in self.assets.items()}
        body = {"engine": "handlebars", "template": TEMPLATE, "data": self.data(seed), "assets": assets}
        body["options"] = self.options
        return json.dumps(body).encode()

    def is_right(self, seed: int, pdf: bytes) -> bool:
        data = self.data(seed)
        with pypdfium2.PdfDocument(pdf) as document:
            text = "".join(page.get_textpage().get_text_range() for page in document)
            if "animated" in self.switches and not _has_full_bars(document[0]):
                return False
        # PDFium takes some pages of a dense table for vertical text, and breaks their words apart.
        text = "".join(text.split())
        expected = [data["number"], f"Total{data['total']}", *["20bars"] * ("charted" in self.switches)]
        return (
            re.findall(r"S\d+N\d+E", text) == [line["sku"] for line in data["lines"]]
            and all(part in text for part in expected)
            and all(mark in pdf for mark in self.marks)
        )


def _has_full_bars(page: pypdfium2.PdfPage) -> bool:
    """The highest bar is over 60 pt when the animation has ended."""
    picture = page.render().to_pil().convert("RGB").crop((0, 0, 595, 400))
    columns = ([picture.getpixel((x, y)) for y in range(0, 400, 4)] for x in range(80, 520, 8))
    return max(column.count((0, 0, 255)) for column in columns) * 4 > 60


def _logo() -> bytes:
    buffer = io.BytesIO()
    Image.radial_gradient("L").resize((240, 120)).convert("RGB").save(buffer, "PNG")
    return buffer.getvalue()


def _font(name: str) -> bytes:
    return (ROOT / f"node_modules/@fontsource/{name}/files/{name}-latin-400-normal.woff2").read_bytes()


_CHART_JS = {"chart.js": (ROOT / "node_modules/chart.js/dist/chart.umd.min.js").read_bytes()}
ROWS_A_PAGE = 41
RUNNING_TEXT = {
    "header": "<b>{{customer.name}}</b> · Invoice {{number}}",
    "footer": "<div class=figure>Page <span class=pageNumber></span> of <span class=totalPages></span></div>",
}
WORKLOADS = {
    "invoice": Workload(),
    "fonts": Workload(
        switches=("branded",),
        assets={"inter.woff2": _font("inter"), "lora.woff2": _font("lora"), "logo.png": _logo()},
        marks=(b"Inter", b"Lora", b"/Image"),
    ),
    "footer": Workload(options=RUNNING_TEXT),
    "script": Workload(switches=("scripted",)),
    "chart": Workload(switches=("charted", "animated"), assets=_CHART_JS),
    "still-chart": Workload(switches=("charted",), assets=_CHART_JS),
    "table": Workload(rows=200 * ROWS_A_PAGE),
}
