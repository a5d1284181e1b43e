"""Learns a site's profile from a sample of its pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from openceres.extract.full.controls import find_controls
from openceres.extract.full.layout import Layout, class_names, in_link
from openceres.extract.full.profile import SiteProfile
from openceres.extract.full.strings import MAX_LABEL_WIDTH, has_letter, split_at_colons, without_numbers
from openceres.extract.method import SamplePage
from openceres.page.document import Page

_MAX_RECURRING_LENGTH = 300
_MIN_TEMPLATE_PAGES = 3


def profile_site(sample: Sequence[SamplePage]) -> tuple[SiteProfile, list[Layout]]:
    profile = SiteProfile(len(sample), _shares(sample), _recurring_classes(sample))
    layouts = [Layout(entry.page, profile) for entry in sample]
    profile.unseen_styles = _unseen_styles(sample, layouts)
    profile.controls = find_controls(layouts)
    profile.label_styles = _label_styles(layouts)
    return profile, layouts


def _strings(page: Page) -> Iterator[str]:
    for field in page.fields:
        if len(field.text) <= _MAX_RECURRING_LENGTH:
            yield field.text
        if len(field.text) <= MAX_LABEL_WIDTH and has_letter(field.text):
            yield without_numbers(field.text)
        for label, _ in split_at_colons(field.text):
            yield label


def _shares(sample: Sequence[SamplePage]) -> dict[str, float]:
    """A string's share counts within the template where it is commonest, so a small template keeps its labels."""
    sizes = Counter(entry.template for entry in sample)
    by_template: dict[int, Counter[str]] = defaultdict(Counter)
    overall: Counter[str] = Counter()
    for entry in sample:
        strings = set(_strings(entry.page))
        overall.update(strings)
        by_template[entry.template].update(strings)
    shares = {text: count / len(sample) for text, count in overall.items() if count > 1}
    for template, counts in by_template.items():
        for text, count in counts.items():
            if count >= _MIN_TEMPLATE_PAGES:
                shares[text] = max(shares[text], count / sizes[template])
    return {text: round(shares[text], 3) for text in sorted(shares)}


def _recurring_classes(sample: Sequence[SamplePage]) -> frozenset[str]:
    counts: Counter[str] = Counter()
    for entry in sample:
        attributes = {element.get("class", "") for element in entry.page.root.iter("*")}
        counts.update({name for attribute in attributes for name in class_names(attribute)})
    needed = max(min(2, len(sample)), 0.05 * len(sample))
    return frozenset(name for name, count in counts.items() if count >= needed)


def _unseen_styles(sample: Sequence[SamplePage], layouts: Sequence[Layout]) -> frozenset[str]:
    shown, unshown = set(), set()
    for entry, layout in zip(sample, layouts, strict=True):
        if entry.boxes:
            for field in layout.fields:
                if field.index in entry.boxes:
                    shown.add(layout.style(field.node))
                elif not field.node.hidden:
                    unshown.add(layout.style(field.node))
    return frozenset(style for style in unshown - shown if "." in style)


def _label_styles(layouts: Sequence[Layout]) -> frozenset[str]:
    total: Counter[str] = Counter()
    leading: Counter[str] = Counter()
    for layout in layouts:
        for field, following in zip(layout.fields, layout.fields[1:], strict=False):
            if has_letter(field.text):
                style = layout.style(field.node)
                total[style] += 1
                if layout.share(field.text) >= 0.3 and not in_link(field):
                    leading[style] += layout.style(following.node) != style
    return frozenset(style for style, count in leading.items() if count >= 0.6 * total[style])
