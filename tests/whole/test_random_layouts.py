"""Random layouts around numbered words. Chromium's own hit test says which of them a reader could reach."""

import random
import re

import pytest

from pagekiln import PagekilnError

FLOWS = [
    "",
    "display:flex",
    "display:flex;flex-direction:column",
    "display:flex;flex-wrap:wrap;gap:8px",
    "display:grid;grid-template-columns:1fr 1fr",
    "display:grid;grid-template-rows:auto minmax(0,1fr)",
    "display:table;width:100%",
    "float:left;width:45%",
    "float:right;width:45%",
    "position:relative",
]
SCROLLING = [
    "",
    "",
    "overflow:auto",
    "overflow:auto;height:90px",
    "overflow-y:scroll;max-height:200px",
    "overflow:auto;height:100vh",
    "overflow:auto;height:100%",
    "overflow:auto;flex:1;min-height:40px",
    "min-height:300px",
]
RISKY = [
    "overflow:hidden",
    "overflow:hidden;height:400px",
    "overflow:hidden;height:100vh",
    "height:60px",
    "height:100vh",
    "display:flex;justify-content:center",
    "display:flex;align-items:center;height:50vh",
    "display:grid;grid-template-rows:120px 120px",
    "display:inline-block",
    "position:absolute;top:30px;left:40px;width:300px",
    "position:absolute;inset:20px;overflow:auto",
    "position:fixed;top:0;left:0;right:0;max-height:70px;overflow:auto;background:#fc0",
    "position:fixed;inset:0;overflow:auto",
    "position:sticky;bottom:0;background:#fc0",
    "position:relative;top:15px;background:#9cf",
    "margin-left:-30px",
    "width:900px",
    "width:120%",
    "break-before:page",
    "break-inside:avoid",
]
ROOTS = ["", "", "html,body{height:100%;margin:0}", "html,body{height:100%;overflow-x:hidden}"]
# Scrolls to each word as a reader could, and then prints only the list of those that came into view.
REACHABLE = """<script>
const reached = [...document.querySelectorAll("i")].filter((word) => {
  const middle = () => { const { x, y, width, height } = word.getBoundingClientRect(); return [x + width / 2, y + height / 2] };
  for (let box = word.parentElement; box; box = box.parentElement) {
    const { overflowX, overflowY } = getComputedStyle(box), { x, y } = box.getBoundingClientRect(), [across, down] = middle();
    if (/auto|scroll/.test(overflowX)) box.scrollLeft += across - x - box.clientWidth / 2;
    if (/auto|scroll/.test(overflowY)) box.scrollTop += down - y - box.clientHeight / 2;
  }
  scrollBy(middle()[0] - innerWidth / 2, middle()[1] - innerHeight / 2);
  const isOpen = (box) => !box || ((box.clientHeight > 2 && box.clientWidth > 2) || getComputedStyle(box).overflow == "visible") && isOpen(box.parentElement);
  return document.elementsFromPoint(...middle()).includes(word) && isOpen(word);
});
document.documentElement.innerHTML = reached.map((word) => word.textContent).join(" ");
</script>"""


def layout(seed, extras):
    chance, numbers = random.Random(seed), iter(range(1000, 10_000))

    def words(count):
        return " ".join(f"<i>w{next(numbers)}</i>" for _ in range(count))

    def leaf():
        match chance.choice(["line", "lines", "lines", "table", "pre"]):
            case "table":
                columns = chance.choice([2, 5])
                rows = (
                    "".join(f"<td>{words(1)}" for _ in range(columns)) for _ in range(chance.choice([2, 25]))
                )
                return f"<table><tr>{'<tr>'.join(rows)}</table>"
            case "pre":
                return f"<pre style='overflow:auto'>{words(chance.choice([2, 18]))}</pre>"
            case kind:
                return "".join(
                    f"<p>{words(2)}</p>" for _ in range(1 if kind == "line" else chance.choice([4, 30]))
                )

    def box(depth):
        style = f"{chance.choice(FLOWS)};{chance.choice(SCROLLING if chance.random() < 0.7 else extras)}"
        inside = (
            box(depth - 1) if depth and chance.random() < 0.6 else leaf() for _ in range(chance.randint(1, 2))
        )
        return f"<div style='{style}'>{''.join(inside)}</div>"

    body = "".join(box(2) for _ in range(chance.randint(1, 2)))
    return f"<style>i{{font-style:normal}}{chance.choice(ROOTS)}</style>{body}"


def lost(printed, html):
    reachable = set(re.findall(r"w\d{4}", printed(html + REACHABLE).text))
    seen = "".join(word for page in printed(html).seen for word in page)
    return sorted(reachable - set(re.findall(r"w\d{4}", seen)))


@pytest.mark.parametrize("seed", range(40))
def test_every_word_that_scrolling_could_reach_is_seen_or_the_document_is_refused(printed, seed):
    try:
        missing = lost(printed, layout(seed, RISKY))
    except PagekilnError as error:
        missing = [] if error.code in ("content_cut", "page_too_wide") else [error]
    assert missing == []


@pytest.mark.parametrize("seed", range(25))
def test_boxes_that_only_scroll_are_opened_out_and_never_refused(printed, seed):
    assert lost(printed, layout(seed, SCROLLING)) == []
