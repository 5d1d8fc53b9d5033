"""Neither a script's half-finished work nor half a file is printed."""

import base64
import io

import pytest
from PIL import Image

ADD = "const add = (text) => document.body.append(Object.assign(document.createElement('p'), {textContent: text}));"


def scripted(code):
    return f"<body><script>{ADD}{code}</script>"


def test_a_script_gets_time_for_as_long_as_it_adds_content(printed):
    code = (
        "let n = 0; const i = setInterval(() => { add(`w${1000 + n}`); ++n == 1000 && clearInterval(i) }, 20)"
    )
    assert printed(scripted(code)).text.split() == [f"w{1000 + n}" for n in range(1000)]


def test_one_that_never_stops_adding_fails(printed, fails):
    code = "let n = 0; const i = setInterval(() => { add('row'); if (++n == 200) window.done = clearInterval(i) ?? 1 }, 900)"
    assert "wait_for" in fails("content_cut", printed, scripted(code))
    assert printed(scripted(code), wait_for="window.done").text.count("row") == 200


@pytest.mark.parametrize(
    "text",
    [
        "new Date().toLocaleTimeString()",
        "n * 997",
        "'Loading' + '.'.repeat(n % 4)",
        "'one two three'.slice(0, n % 14)",
    ],
)
def test_a_clock_or_a_spinner_is_no_unfinished_work(printed, text):
    assert (
        "here"
        in printed(
            f"here <b id=b></b><script>let n = 0; setInterval(() => (n++, b.innerHTML = {text}), 300)</script>"
        ).text
    )


@pytest.mark.parametrize(
    "later",
    [
        "setTimeout(() => postMessage('result'), 500)",
        "{ const end = Date.now() + 300; while (Date.now() < end); postMessage('result') }",
        "fetch('a.txt').then((r) => r.text()).then(postMessage)",
        "let n = 0; const i = setInterval(() => ++n == 20 && postMessage('result'), 1000)",
    ],
)
@pytest.mark.parametrize(
    "start",
    [
        "new Worker('lib/w.js')",
        "new Worker('lib/w.js', {type: 'module'})",
        "(() => { const url = URL.createObjectURL(new Blob([SOURCE])), w = new Worker(url); URL.revokeObjectURL(url); return w })()",
    ],
)
def test_a_worker_is_awaited_past_its_first_message(printed, later, start):
    source = f"onmessage = () => {{ postMessage('working'); {later} }}"
    inline = source.replace("'a.txt'", "location.origin + '/lib/a.txt'")
    code = f"const w = {start.replace('SOURCE', repr(inline))}; w.onmessage = (e) => document.body.textContent = e.data; w.postMessage(1)"
    assert printed(scripted(code), {"lib/w.js": source.encode(), "lib/a.txt": b"result"}).text == "result"


def test_a_worker_that_never_stops_adding_fails(printed, fails):
    page, worker = (
        scripted("new Worker('w.js').onmessage = (e) => add(e.data)"),
        b"setInterval(() => postMessage('row'), 500)",
    )
    assert "wait_for" in fails("content_cut", printed, page, {"w.js": worker})


def test_a_library_may_replace_date_now(printed):
    assert (
        printed(scripted("Date.now = () => new Date(); add(Date.now().getFullYear() > 2000)")).text == "true"
    )


def test_a_script_for_prince_is_told_so(printed, fails):
    message = fails("script_error", printed, scripted("Prince.trackBoxes = true"))
    assert ("written for Prince" in message, "tolerate" in message) == (True, True)


def picture(kind):
    Image.effect_mandelbrot((300, 300), (-2, -1.5, 1, 1.5), 99).convert("RGB").save(
        file := io.BytesIO(), kind
    )
    return file.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "WEBP", "BMP"])
def test_half_a_picture_is_named(either, fails, kind):
    whole = picture(kind)
    half = whole[: len(whole) // 2]
    assert "a.img" in fails("missing_asset", either, "<img src=a.img>", {"a.img": half})
    assert "a.img" in fails("missing_asset", either, "<p style='background:url(a.img)'>a", {"a.img": half})
    inline = f"<img src='data:image/{kind.lower()};base64,{base64.b64encode(half).decode()}'>"
    assert "data:image" in fails("missing_asset", either, inline)
    # Cameras and editors leave data after a picture's end.
    assert len(either("<img src=a.img>", {"a.img": whole + b"trailer"}).picture().getcolors(2**24)) > 9


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (b"<!-- portal --><title>Sign in</title>", "text/html"),
        (b"Sign in", "text/html"),
        (b'{"error": "no"}', "application/json"),
    ],
)
def test_a_page_in_place_of_a_stylesheet(either, fails, site, body, kind):
    link = f"<link rel=stylesheet href={site.add(f'/{len(body)}.css', body, Content_Type=kind)}>a"
    assert f"/{len(body)}.css" in fails("missing_asset", either, link)


def test_a_stylesheet_with_the_wrong_type_is_used(either, site):
    sheet = site.add("/typed.css", b"<!-- p::after{content:'b'} -->", Content_Type="text/html")
    assert either(f"<link rel=stylesheet href={sheet}><p>a").text == "ab"
