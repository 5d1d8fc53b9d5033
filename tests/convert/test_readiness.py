import pytest
from support import BLUE, CHART_JS, RED, png

SHOW = "const show = (text) => document.body.append(text);"


def scripted(code):
    return f"<body><script>{SHOW}{code}</script>"


def test_a_chart_that_a_resize_observer_starts_and_frames_draw(printed):
    pdf = printed("""<canvas id=c width=200 height=50></canvas><script>
        new ResizeObserver(() => {
          let start;
          requestAnimationFrame(function draw(now) {
            const done = Math.min((now - (start ??= now)) / 1000, 1), pen = c.getContext("2d");
            pen.fillStyle = "red";
            pen.fillRect(0, 0, 200 * done, 50);
            if (done < 1) requestAnimationFrame(draw);
          });
        }).observe(c);
        </script>""")
    assert pdf.count(RED) >= 200 * 50


def test_chart_js_with_its_defaults_is_finished(printed):
    chart = """<script src=chart.js></script><div><canvas id=c></canvas></div><script>
        new Chart(c, {type: "bar", options: OPTIONS,
          data: {labels: ["a", "b"], datasets: [{label: "n", data: [3, 5], backgroundColor: "red"}]}});
        </script>"""
    animated = printed(chart.replace("OPTIONS", "{}"), {"chart.js": CHART_JS})
    still = printed(chart.replace("OPTIONS", "{animation: false}"), {"chart.js": CHART_JS})
    assert animated.count(RED) > 50_000
    assert animated.picture().tobytes() == still.picture().tobytes()


@pytest.mark.parametrize(
    "code",
    [
        "setTimeout(show, 3000, 'done')",
        "setTimeout(() => setTimeout(() => requestIdleCallback(() => show('done')), 900), 900)",
        "setTimeout(\"show('done')\", 10)",
        "let n = 0; const i = setInterval(() => ++n == 30 && (clearInterval(i), show('done')), 100)",
        "let n = 0; (function step() { ++n < 3000 ? setTimeout(step) : show('done') })()",
        "let n = 0; (function step() { ++n < 300 ? requestAnimationFrame(step) : show('done') })()",
        "const t = Date.now(); setTimeout(() => new Date() - t >= 2000 && show('done'), 2000)",
        "const t = Date.now(); while (Date.now() < t + 30); show('done')",
        "clearTimeout(setTimeout(show, 5, 'no')); setTimeout(show, 60000, 'late'); show('done')",
        "addEventListener('load', () => setTimeout(show, 100, 'done'))",
        "const c = new MessageChannel(); let n = 0; c.port1.onmessage = () => ++n < 500 ? c.port2.postMessage(0) : show('done'); c.port2.postMessage(0)",
        "let n = 0; onmessage = () => ++n < 200 ? postMessage(0) : show('done'); postMessage(0)",
        "fetch('a.txt').then(r => r.text()).then(show)",
        "fetch('a.txt'); show('done')",
        "fetch('a.txt').then(r => r.body.getReader().read()).then(r => show(new TextDecoder().decode(r.value)))",
        "const x = new XMLHttpRequest(); x.open('GET', 'a.txt'); x.onload = () => show(x.response); x.send()",
        "import('./m.js').then(m => setTimeout(show, 500, m.default))",
        "const r = new FileReader(); r.onload = () => show(r.result); r.readAsText(new Blob(['done']))",
        "document.createElement('canvas').toBlob(b => createImageBitmap(b).then(() => show('done')))",
        "crypto.subtle.digest('SHA-256', new Uint8Array(3e7)).then(() => show('done'))",
        "indexedDB.open('a').onsuccess = () => show('done')",
        "new Worker('w.js').onmessage = e => show(e.data)",
        "document.body.animate({opacity: [0, 1]}, 60000).finished.then(() => show('done'))",
        "print(); close(); alert(1); confirm(1); open('about:blank'); show('done')",
        "const p = Promise.reject(1); setTimeout(() => p.catch(() => show('done')), 50)",
    ],
)
def test_work_that_is_under_way_is_awaited(printed, code):
    worker = b"fetch('a.txt').then(r => r.text()).then(t => setTimeout(() => postMessage(t), 200))"
    assets = {"a.txt": b"done", "m.js": b"export default 'done'", "w.js": worker}
    assert printed(scripted(code), assets).text == "done"


def test_a_scripts_own_time_limit_does_not_fire_while_a_file_is_on_its_way(printed, site):
    url = site.add("/slow.js", b"clearTimeout(limit); show('done')", delay=0.4)
    code = f"""setTimeout(() => {{
        window.limit = setTimeout(show, 2000, 'gave up');
        document.head.append(Object.assign(document.createElement('script'), {{src: '{url}'}}));
    }}, 10)"""
    assert printed(scripted(code)).text == "done"


def test_content_that_waits_to_be_scrolled_into_view(printed):
    html = """<div style='height:5000px'></div><img id=i data-src=a.png><script>
        new IntersectionObserver(([entry]) => entry.isIntersecting && (i.src = i.dataset.src)).observe(i)</script>"""
    pdf = printed(html, {"a.png": png(RED)})
    assert pdf.count(RED, len(pdf.pages)) >= 1600


@pytest.mark.parametrize(
    "html",
    [
        scripted("setInterval(() => {}, 1)"),
        scripted("setInterval(() => document.title = Date.now(), 10)"),
        scripted(
            "(function spin() { document.body.dataset.n = Math.random(); requestAnimationFrame(spin) })()"
        ),
        scripted("setInterval(() => fetch('a.txt'), 1000)"),
        scripted("onmessage = () => postMessage(0); postMessage(0)"),
        scripted(
            "document.body.animate({rotate: ['0deg', '360deg']}, {duration: 900, iterations: Infinity})"
        ),
        scripted(
            "(function again() { document.body.animate({color: ['red', 'blue']}, 99).onfinish = again })()"
        ),
        "<style>@keyframes s{to{rotate:1turn}} p{animation:s 1s infinite}</style>",
    ],
)
def test_a_loop_without_an_end_is_cut_off(printed, html):
    assert printed(html + "<p>here</p>", {"a.txt": b""}).text == "here"


def test_css_animations_are_printed_at_their_end(either):
    css = """@keyframes fill{from{width:0}to{width:100px}}
        div{height:50px;width:0;background:red;animation:fill 90s 5s forwards}
        p{height:50px;background:blue;animation:fill 100s -50s linear paused}"""
    pdf = either(f"<style>{css}</style><div></div><p></p>")
    assert pdf.count(RED) == pytest.approx(5000, rel=0.06)
    assert pdf.count(BLUE) == pytest.approx(2500, rel=0.06)


def test_a_transition_ends_and_its_event_fires(printed):
    html = """<div id=d style='height:50px;width:0;background:red;transition:width 30s'></div><script>
        d.ontransitionend = () => d.after('done'); setTimeout(() => { d.offsetWidth; d.style.width = '100px' }, 50)</script>"""
    pdf = printed(html)
    assert pdf.count(RED) >= 5000
    assert pdf.text == "done"


def test_frames_are_awaited_too(printed, site):
    inner = "<body><script>setTimeout(() => document.body.append('%s'), 800)</script>"
    remote = site.add("/f.html", (inner % "three").encode(), delay=0.1, Content_Type="text/html")
    frames = [
        f'srcdoc="{inner % "one"}"',
        "src=f.html",
        f"src={remote}",
        f'sandbox=allow-scripts srcdoc="{inner % "four"}"',
        "sandbox srcdoc=five",
    ]
    html = "".join(f"<iframe height=40 style=display:block {frame}></iframe>" for frame in frames)
    assert printed(html, {"f.html": (inner % "two").encode()}).text == "one two three four five"


@pytest.mark.parametrize(
    ("css", "options", "width"),
    [("", {}, 680), ("@page{size:A4 landscape;margin:0}", {}, 1123), ("", {"scale": 0.5}, 1361)],
)
def test_scripts_see_the_width_of_the_paper(printed, css, options, width):
    html = "<link rel=stylesheet href=a.css>" + scripted("show(innerWidth)")
    for _ in range(2):
        assert int(printed(html, {"a.css": css.encode()}, **options).text) == pytest.approx(width, abs=1)


@pytest.mark.parametrize(
    "condition", ["#late", "window.ready", "window.ready === true", "() => ready", "promised"]
)
def test_wait_for(printed, condition):
    code = """window.promised = new Promise(done => setTimeout(() => {
        document.body.id = 'late'; window.ready = true; done(); setTimeout(show, 900, 'done') }, 15000))"""
    assert printed(scripted(code), wait_for=condition).text == "done"


def test_wait_for_that_cannot_hold(printed, fails):
    assert "'#never' never held" in fails("page_timeout", printed, "a", wait_for="#never", timeout=1.5)
    assert "neither" in fails("invalid_request", printed, "a", wait_for="a ==== (")


@pytest.mark.parametrize(
    ("html", "named"),
    [
        ("\n\n<script>\nnope()</script>", "the HTML, line 4: ReferenceError: nope is not defined"),
        ("<script src=a.js></script>", "a.js, line 2: Error: inside"),
        (scripted("setTimeout(() => { throw new Error('late') }, 2000)"), "Error: late"),
        (scripted("requestAnimationFrame(() => { throw 'plain' })"), "plain"),
        (scripted("Promise.reject(new Error('unhandled'))"), "Error: unhandled"),
        (scripted("fetch('a.js').then(r => r.json())"), "SyntaxError"),
        ("<body onload='nope()'>", "nope"),
        ("<iframe srcdoc='<script>nope()</script>'></iframe>", "nope"),
        (scripted("onbeforeprint = () => nope()"), "nope"),
    ],
)
def test_an_uncaught_script_error_is_named(printed, fails, html, named):
    assert named in fails("script_error", printed, html, {"a.js": b"\nthrow new Error('inside')"})


def test_a_script_error_can_be_tolerated(printed):
    pdf = printed(scripted("show('a'); nope()"), tolerate=["script_error"])
    assert pdf.text == "a"
    assert "nope" in pdf.warnings[0]


@pytest.mark.parametrize(
    "html",
    [
        scripted("location = 'b.html'"),
        scripted("setTimeout(() => location.reload(), 100)"),
        scripted("location = 'about:blank'"),
        "<meta http-equiv=refresh content='0;url=b.html'>",
        "<form action=b.html></form><script>document.forms[0].submit()</script>",
    ],
)
def test_a_page_that_leaves_is_not_printed(printed, fails, html):
    fails("page_navigated", printed, html, {"b.html": b"b"})
    assert printed(scripted("show('next')")).text == "next"


def test_locale_and_time_zone_come_from_the_options(printed):
    html = scripted("show([1234.5.toLocaleString(), new Date(0).getHours(), navigator.language].join(' '))")
    assert printed(html, locale="de_de", timezone="asia/tokyo").text == "1.234,5 9 de-DE"
    assert printed(html).text == "1,234.5 0 en-US"


def test_a_webgl_canvas_keeps_its_picture(printed):
    draw = "const g = c.getContext('webgl'); g.clearColor(1, 0, 0, 1); g.clear(g.COLOR_BUFFER_BIT)"
    shown = "new ResizeObserver(() => {}).observe(c)"
    assert printed(f"<canvas id=c></canvas><script>{draw}; {shown}</script>").count(RED) >= 300 * 150
