"""Reads PDFs with poppler and PDFium, neither of which has a part in making them, and makes small inputs."""

import io
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pypdfium2
from PIL import Image, ImageChops

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "pagekiln"]
BR = "<div style='break-after:page'></div>"
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 128, 0), (0, 0, 255), (255, 255, 255)
CHART_JS = (ROOT / "node_modules/chart.js/dist/chart.umd.min.js").read_bytes()
LORA = (ROOT / "node_modules/@fontsource/lora/files/lora-latin-400-normal.woff2").read_bytes()
INTER = (ROOT / "node_modules/@fontsource/inter/files/inter-latin-400-normal.woff2").read_bytes()


def png(colour, size=(40, 40), mode="RGB"):
    buffer = io.BytesIO()
    Image.new(mode, size, colour).save(buffer, "PNG")
    return buffer.getvalue()


class Printed:
    def __init__(self, content, warnings=()):
        self.content = content
        self.warnings = warnings

    def _poppler(self, *command):
        done = subprocess.run(command, input=self.content, capture_output=True, check=True)
        assert not done.stderr
        return done.stdout

    @property
    def pages(self):
        text = self._poppler("pdftotext", "-", "-").decode()
        return [" ".join(page.split()) for page in text.split("\f")[:-1]]

    @property
    def text(self):
        return " ".join(self.pages).strip()

    @property
    def layout(self):
        return self._poppler("pdftotext", "-layout", "-", "-").decode()

    @property
    def lines(self):
        return [" ".join(line.split()) for line in self.layout.splitlines() if line.strip()]

    @property
    def structure(self):
        return self._poppler("pdfinfo", "-struct-text", "-").decode()

    @property
    def fonts(self):
        return self._poppler("pdffonts", "-").decode()

    @property
    def sizes(self):
        with pypdfium2.PdfDocument(self.content) as document:
            return [page.get_size() for page in document]

    def box(self, word):
        """Left, top, right and bottom of a word, in points from the top left corner."""
        lines = self._poppler("pdftotext", "-bbox", "-", "-").decode().splitlines()
        line = next(line for line in lines if f">{word}<" in line)
        return [float(value) for value in line.split('"')[1:8:2]]

    def picture(self, page=1, dpi=96):
        image = self._poppler("pdftoppm", "-r", str(dpi), "-f", str(page), "-l", str(page), "-")
        return Image.open(io.BytesIO(image))

    @property
    def seen(self):
        """The words whose every letter is inked in black, and not merely in the file, page by page."""
        with pypdfium2.PdfDocument(self.content) as document:
            return [_inked_words(page) for page in document]

    def count(self, colour, page=1):
        """How many CSS pixels of a page have this colour."""
        return next((n for n, found in self.picture(page).getcolors(2**24) if found == colour), 0)


def _inked_words(page, scale=4):
    red, green, blue = page.render(scale=scale).to_pil().convert("RGB").split()
    lightest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    text, (width, height), letters = page.get_textpage(), page.get_size(), []
    for index in range(text.count_chars()):
        letter = chr(pypdfium2.raw.FPDFText_GetUnicode(text, index))
        left, bottom, right, top = text.get_charbox(index)
        box = [round(side * scale) for side in (left, height - top, right, height - bottom)]
        on_paper = 0 <= box[0] < box[2] <= width * scale and 0 <= box[1] < box[3] <= height * scale
        letters.append(
            letter if letter.isspace() or (on_paper and lightest.crop(box).getextrema()[0] < 128) else "\0"
        )
    return [word for word in "".join(letters).split() if "\0" not in word]


def descendants(pid=None):
    return psutil.Process(pid).children(recursive=True)


def running(processes, *words):
    found = []
    for process in processes:
        try:
            line = " ".join(process.cmdline())
            if process.status() != psutil.STATUS_ZOMBIE and all(word in line for word in words):
                found.append(process)
        except psutil.Error:
            continue
    return found


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def numbered(count, pattern="<p>%s</p>", start=1000):
    """Words such as w1000, each of which stands in a document once."""
    return "".join(pattern % f"w{start + index}" for index in range(count))
