from benchmarks.refresh import redesigned


def test_a_redesign_changes_the_markup_and_keeps_the_text():
    page = b"<ul class=\"facts wide\"><li class='row'>Oak</li></ul><pre>a class</pre>"
    assert redesigned(page) == (
        b"<ul class=\"v2stcaf v2ediw\"><li class='v2wor'><span>Oak</span></li></ul><pre>a class</pre>"
    )
