"""A page that tries everything a crawled page could try on the person who inspects it."""

from tests.support import library

MARKUP_AS_TEXT = "<img src=x onerror=document.title='hacked'>"


def hostile_page(number, beacon):
    """Its requests would go to `beacon`, and its scripts would write the word HACKED."""
    run = f"document.body.append('HACK'+'ED');fetch('{beacon}/script');top.document.title='hacked'"
    head = f"""
        <base href="{beacon}/"><meta http-equiv="refresh" content="0;url={beacon}/refresh">
        <link rel="stylesheet" href="{beacon}/sheet"><link rel="prefetch" href="{beacon}/prefetch">
        <style>@import url({beacon}/import); body {{ background: url({beacon}/background) }}</style>
        <script>addEventListener("load", () => {{ {run} }})</script>"""
    body = f"""
        <img src="{beacon}/image" onerror="{run}"><iframe src="{beacon}/frame"></iframe>
        <svg onload="{run}"><image href="{beacon}/svg"/></svg><object data="{beacon}/object"></object>
        <noscript><img src="{beacon}/noscript"></noscript><video poster="{beacon}/poster"></video>
        <a id="bait" href="{beacon}/link" ping="{beacon}/ping" onclick="{run}"><img width="40" height="40"></a>"""
    page = library.page(number, {"Publisher": MARKUP_AS_TEXT.replace("<", "&lt;")})
    return page.replace("</head>", f"{head}</head>").replace("</body>", f"{body}</body>")
