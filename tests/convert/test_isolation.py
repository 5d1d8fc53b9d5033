import asyncio
import contextlib
import socket

import pytest
from support import BLUE, INTER, LORA, RED, Printed, png

from pagekiln import Options, PagekilnError, Settings, Template
from pagekiln.convert import printing
from pagekiln.local.machine import Machine

LEAVE = """window.secret = Array.prototype.secret = window.name = localStorage.a = sessionStorage.a = 'secret';
    document.cookie = 'a=secret; SameSite=None; Secure'; document.cookie = 'b=secret; Domain=invalid';"""
LOOK = """document.body.append('found:' + [window.secret, [].secret, window.name, localStorage.a, sessionStorage.a,
    document.cookie, document.referrer && top === self ? document.referrer : ''].join(''))"""


def test_nothing_of_a_script_reaches_the_next_document(printed):
    lingering = """setInterval(() => document.body.append('timer'), 60000);
        onpagehide = onunload = () => { fetch('gone'); throw 1 }; onbeforeunload = (e) => e.preventDefault();
        indexedDB.open('secret'); caches.open('secret'); history.pushState('secret', '', '/secret')"""
    printed(f"<body><script>{LEAVE}{lingering}</script>")
    more = "Promise.all([indexedDB.databases(), caches.keys(), history.state]).then(a => document.body.append(a.flat().join('')))"
    assert printed(f"<body><script>{LOOK};{more}</script>").text == "found:"


def origins(printed, html="", assets=None, count=8):
    """Enough documents that both of the tabs which take turns have had several."""
    return [printed(f"{html}<script>document.write(origin)</script>", assets).text for _ in range(count)]


def test_documents_that_leave_nothing_share_an_origin_but_no_globals(printed):
    leave = """document.write([window.a, [].a, window.name, history.state, customElements.get('x-a')].join(''));
        window.a = Array.prototype.a = window.name = 'secret'; customElements.define('x-a', class extends HTMLElement {});
        onpagehide = () => { window.name = 'secret' }; const declaredOnce = 1"""
    seen = origins(printed, "<script src=a.js></script>", {"a.js": leave.encode()}, 16)
    assert all(text.startswith("https://") for text in seen)
    assert len(set(seen[-6:])) <= 2


POLICY = "Object.assign(document.createElement('meta'), {httpEquiv: 'Content-Security-Policy', content: 'img-src a'})"
TRACES = [
    "localStorage.a = 1",
    "sessionStorage.a = 1",
    "document.cookie = 'a=1'",
    "cookieStore.set('a', '1')",
    "indexedDB.open('a')",
    "caches.open('a')",
    "navigator.storage.getDirectory()",
    "navigator.serviceWorker.getRegistrations()",
    "history.replaceState('a', '')",
    "location.hash = 'a'",
    "navigation.updateCurrentEntry({state: 'a'})",
    "new Worker(URL.createObjectURL(new Blob(['postMessage(0)'])))",
    "new SharedWorker.prototype.constructor(URL.createObjectURL(new Blob([''])))",
    "document.head.appendChild(document.createElement('iframe')).contentWindow.localStorage.a = 1",
    "onpagehide = () => localStorage.a = 1",
    "Reflect.apply = (f, self) => f.call(self); window.pagekilnTrace = () => {}; localStorage.a = 1",
    f"document.head.appendChild({POLICY}).remove()",
    f"onpagehide = () => document.head.append({POLICY})",
    "document.write(`<meta http-equiv=content-security-policy content='img-src a'>` + '<i></i>'.repeat(50))",
]


@pytest.mark.parametrize("code", TRACES)
def test_no_document_gets_an_origin_in_which_another_left_something(printed, code):
    origins(printed, count=2)
    assert len(set(origins(printed, f"<script>{code}</script>", count=5))) == 5


@pytest.mark.parametrize("delay", [0, 100])
@pytest.mark.parametrize(
    "address", ["`javascript:'${page}'`", "URL.createObjectURL(new Blob([page], {type: 'text/html'}))"]
)
def test_a_page_cannot_supply_the_next_ones_globals(printed, address, delay):
    stay = f"""let left = {delay}, page = "<script>secret=1</" + "script>"; const {{port1, port2}} = new MessageChannel();
        port1.onmessage = () => left-- ? port2.postMessage(0) : location = {address};
        onafterprint = () => port2.postMessage(0)"""
    for _ in range(2):
        with contextlib.suppress(PagekilnError):
            printed(f"<script>{stay}</script>")
        assert (
            origins(printed, "<script>document.write(window.secret, '<!--')</script>", count=2)
            == ["undefined"] * 2
        )


def test_a_script_never_finds_the_last_documents_files_loaded(printed):
    html = """<style>@font-face{font-family:F;src:url(f.woff2)}</style><span style='font-family:F'>fifty</span>
        <script>const image = Object.assign(new Image(), {src: 'a.png'});
        document.write('[', image.naturalWidth, ']', document.querySelector('span').offsetWidth)</script>"""
    (text,) = {printed(html, {"a.png": png(RED), "f.woff2": LORA}).text for _ in range(8)}
    assert "[0]" in text


def test_a_pages_address_is_not_the_next_ones_referrer(printed):
    printed("<meta name=referrer content=unsafe-url><script>history.replaceState(0, '', '?secret')</script>")
    assert {printed(f"<body><script>{LOOK}</script>").text for _ in range(3)} == {"found:"}


def test_a_footers_stylesheet_is_whole_for_the_next_document(printed):
    sheet = "<style>@page{size:100pt 200pt;margin:0} .seen-first-in-a-footer{color:red}</style>"
    printed("a", footer=sheet + "b")
    assert printed(sheet + "a", landscape=False).sizes == [(100, 200)]


def test_callers_never_share_an_origin():
    template = Template("<script>document.write(origin)</script>", "raw")

    async def scenario():
        machine = Machine(Settings(concurrency=1))
        tasks = [machine.pipeline.admit(template, None, Options(), caller=caller) for caller in "aab"]
        seen = [Printed((await machine.pipeline.run(task)).content).text for task in tasks]
        await machine.close()
        return seen

    first, second, stranger = asyncio.run(scenario())
    assert first == second != stranger


def test_nothing_is_passed_on_through_another_origins_frame(printed, site):
    leave = site.add("/leave", f"<body><script>{LEAVE}</script>".encode(), Content_Type="text/html")
    look = site.add("/look", f"<body><script>{LOOK}</script>".encode(), Content_Type="text/html")
    printed(f"<iframe src={leave}></iframe>")
    assert printed(f"<iframe src={look}></iframe>").text == "found:"


@pytest.mark.parametrize(
    "code",
    [
        "navigation.onnavigate = (e) => e.preventDefault()",
        "navigation.onnavigate = () => { for (;;); }",
        "document.adoptedStyleSheets = []; document.open = Promise.race = null",
    ],
)
def test_a_page_cannot_spoil_its_tab_for_the_next(printed, code):
    printed(f"<script>{code}</script>a")
    assert printed("<script></script>next", paper="A5").text == "next"


@pytest.mark.parametrize(
    "html", ["<img src=a.png>", "<p style='width:40px;height:40px;background:url(a.png)'>"]
)
def test_an_asset_is_never_served_to_a_document_that_lacks_it(either, fails, html):
    for colour, other in [(RED, BLUE), (BLUE, RED)] * 3:
        pdf = either(html, {"a.png": png(colour)})
        assert (pdf.count(colour) >= 1500, pdf.count(other)) == (True, 0)
    fails("missing_asset", either, html)


def test_a_font_belongs_to_its_document(either):
    html = "<style>@font-face{font-family:F;src:url(f.woff2)}</style><p style='font-family:F'>text"
    assert "Lora" in either(html, {"f.woff2": LORA}).fonts
    assert "Inter" in either(html, {"f.woff2": INTER}).fonts
    assert "Inter" not in either("<p style='font-family:F'>text", {"f.woff2": INTER}).fonts


def test_a_shared_tab_runs_no_script_even_if_one_is_sent_there(printed, monkeypatch):
    monkeypatch.setattr(printing, "can_share_tab", lambda _: True)
    html = "<body onload=\"document.body.append('ran')\">a<script>document.write('ran')</script>"
    assert printed(html).text == "a"


def test_the_browser_has_no_network_of_its_own(printed, unlisted_site):
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        host, stun = unlisted_site.host, f"127.0.0.1:{udp.getsockname()[1]}"
        html = f"""<link rel=preconnect href=http://{host}><link rel=prefetch href=http://{host}/p>
            <script type=speculationrules>{{"prefetch": [{{"urls": ["http://{host}/s"]}}]}}</script><script>
            new WebSocket('ws://{host}/'); new EventSource('http://{host}/e'); navigator.sendBeacon('http://{host}/b');
            open('http://{host}/w'); new WebTransport('https://{stun}/').ready.catch(() => {{}});
            new Worker(URL.createObjectURL(new Blob([
              "new WebSocket('ws://{host}/'); fetch('http://{host}/f').catch(() => setTimeout(() => postMessage(0), 700))"])));
            const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{stun}'}},
              {{urls: 'turn:{host}?transport=tcp', username: 'a', credential: 'b'}}]}});
            peer.createDataChannel('a'); peer.setLocalDescription();
            </script>"""
        pdf = printed(html, tolerate=["missing_asset", "script_error"])
        assert any(f"ws://{host}" in warning for warning in pdf.warnings)
        assert unlisted_site.connections == 0
        with pytest.raises(BlockingIOError):
            udp.recv(100)


def test_each_caller_has_its_own_cache(site):
    template = Template(f"<img src={site.add('/a.png', png(RED), Cache_Control='max-age=600')}>", "raw")

    async def scenario():
        machine = Machine(Settings(concurrency=1, allow_hosts=[site.host]))
        hits = []
        for caller in ("a", "a", "b", "a", "b"):
            await machine.pipeline.run(machine.pipeline.admit(template, None, Options(), caller=caller))
            hits.append(site.hits["/a.png"])
        await machine.close()
        return hits

    assert asyncio.run(scenario()) == [1, 1, 2, 2, 2]
