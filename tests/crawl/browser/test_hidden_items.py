"""Items that only a click or a scroll shows, and what the browser must never do to get them."""

import json

from tests.support.crawling import crawl_server, detail, links, needs_browser
from tests.support.web import WebServer, link_page

pytestmark = needs_browser


def items(folder, count):
    return {f"/{folder}/{n}": detail(f"Item {n}") for n in range(count)}


def test_more_is_loaded_until_the_button_goes_or_the_time_is_up():
    script = """<script>let page = 0; more.onclick = async () => {
        const rows = await (await fetch(`/rows${location.pathname}/${++page}`, {method: "POST"})).text();
        history.replaceState(null, "", "?page=" + page);
        rows ? list.insertAdjacentHTML("beforeend", rows) : more.remove() }</script>"""
    page = (
        f"<h1>All</h1><p>{'A long introduction. ' * 30}<p id=list>{links('/a/0')}</p><button id=more>Load more</button>"
    )
    pages = {"/": link_page(["/short", "/endless"]), "/short": page + script, "/endless": page + script}
    pages |= {"/rows/short/1": links("/a/1"), "/rows/short/2": links("/a/2"), "/rows/short/3": ""}
    pages |= {f"/rows/endless/{n}": f"<p>Lot {n}" for n in range(300)}
    with WebServer(pages | items("a", 3)) as server:
        result = crawl_server(server, timeout=10)
    assert set(result.captured) == {"/short", "/endless", *items("a", 3)}
    [notice] = result.finished.notices
    assert f"1 page, such as {server.url('/endless')}: it still had more to show" in notice


def test_every_row_of_a_virtual_list_is_stored_in_order():
    rows = [f"Lot {n}" for n in range(150)]
    window = f"""<h1>Lots</h1><div id=pad style="height: 15000px; position: relative"></div><script>
        const draw = () => {{ const first = Math.floor(scrollY / 100); pad.innerHTML = "<section>" + {json.dumps(rows)}
            .slice(first, first + 11).map((text, n) => `<p style="position: absolute; margin: 0;
            top: ${{(first + n) * 100}}px">${{text}}`).join("") }};
        onscroll = draw; draw()</script>"""
    # This one keeps its elements and gives them other text and places.
    pane = """<h1>Lots</h1><div id=box style="height: 400px; overflow: auto">
        <div id=pad style="height: 6000px; position: relative"></div></div><script>
        pad.innerHTML = '<div style="position: absolute"></div>'.repeat(12);
        const draw = () => { const first = Math.floor(box.scrollTop / 40);
            for (let n = first; n < Math.min(first + 12, 150); n++) { const row = pad.children[n % 12];
                row.innerHTML = n == 77 ? `<a href="/a/0">Lot ${n}</a>` : `Lot ${n}`; row.style.top = n * 40 + "px" } };
        box.onscroll = draw; draw()</script>"""
    with WebServer({"/": link_page(["/window", "/pane"]), "/window": window, "/pane": pane} | items("a", 1)) as server:
        result = crawl_server(server)
    assert result.texts("/window") == result.texts("/pane") == ["Lots", *rows]
    assert ("/a/0" in result.captured, result.finished.notices) == (True, ())


def test_handlers_show_their_links_and_nothing_is_bought_or_submitted():
    rows = "".join(
        f"""<li onclick="show({n})">Item {n}</li><li><a href="javascript:pop({n})">Sheet {n}</a></li>
        <li onclick="take({n})">Mine {n}</li><li onclick="location = `/cart/${{{n}}}`">Get {n}</li>"""
        for n in range(3)
    )
    page = f"""<h1>All</h1><ul>{rows}</ul><form id=form method=post action=/sent><button>Show more</button></form>
        <button onclick="fetch('/cart/add', {{method: 'POST'}})">Load more</button><script>
        form.onsubmit = () => fetch("/sent");
        const show = (n) => location.href = "/a/" + n, pop = (n) => void window.open("/b/" + n);
        const take = (n) => {{ fetch("/sent"); navigator.sendBeacon("/sent"); form.submit();
            setInterval(() => fetch("/sent"), 20) }}</script>"""
    wanted = items("a", 3) | items("b", 3) | {"/a/0": detail("A", "<script>0</script>")}
    with WebServer(wanted | {"/": page}) as server:
        result = crawl_server(server)
    assert set(result.captured) == {"/", *wanted}
    assert not [path for path in server.paths() if path.startswith(("/sent", "/cart"))]
    assert "submits a form" in result.finished.notices[0]


def test_robots_txt_holds_for_what_scripts_request():
    def page(path):
        return f"""<div id=app></div><script src=/private/count.js></script><script>
            new Worker(URL.createObjectURL(new Blob([`fetch("${{origin}}/private/worker")`])));
            fetch("{path}").then((reply) => reply.text()).then((html) => app.innerHTML = html)</script>"""

    pages = {
        "/open": page("/api"),
        "/closed": page("/private/api"),
        "/robots.txt": "User-agent: *\nDisallow: /private/",
    }
    with WebServer(pages | {"/": link_page(["/open", "/closed"]), "/api": detail("A")}) as server:
        result = crawl_server(server)
    assert not [path for path in server.paths() if path.startswith("/private")]
    assert (set(result.captured), set(result.failed)) == ({"/open"}, {"/closed"})
    assert "robots.txt" in result.failed["/closed"]
