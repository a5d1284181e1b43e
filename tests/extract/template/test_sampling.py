from collections import Counter

from openceres.extract.template.sampling import alternate, interleave, spread, topic_names


def test_the_choice_does_not_depend_on_the_order_of_the_names():
    names = [f"https://a.test/{folder}/{n}" for folder in "xyz" for n in range(50)]
    assert spread(names) == spread(reversed(names))


def test_the_choice_does_not_depend_on_the_host():
    def chosen(host):
        return [name.removeprefix(host) for name in spread(f"{host}films/{n}" for n in range(50))]

    assert chosen("http://a.test:8000/") == chosen("https://b.test/")


def test_a_small_folder_of_a_large_site_comes_up_early():
    names = [f"https://a.test/films/{n}" for n in range(20_000)] + [f"https://a.test/people/{n}" for n in range(20)]
    assert sum("people" in name for name in spread(names)[:300]) >= 8


def test_groups_share_a_prefix_by_the_square_root_of_their_size():
    groups = {f"a{n}": "a" for n in range(400)} | {f"b{n}": "b" for n in range(100)}
    assert Counter(name[0] for name in interleave(list(groups), groups)[:30]) == {"a": 20, "b": 10}


def test_favoured_pages_take_every_other_place():
    assert "".join(alternate({"e", "f"}, "abcdef")) == "eafbcd"


def test_topic_names_come_from_the_title_and_the_top_headings():
    names = topic_names("<TITLE>Salt &amp; Stone (1999) | Films</TITLE><h1 id=a><b>Salt</b>\n Two</h1><p>Other</p>")
    assert names == {"Salt & Stone (1999) | Films", "Salt & Stone", "1999", "Films", "Salt Two"}
