"""How two places in a page's tree lie to each other."""

from openceres.page.fields import Node


def path_between(start: Node, end: Node) -> str:
    """The tags up to the common ancestor and down again. It has no positions, so all members of a list share it."""
    up, down = [], []
    while start is not end:
        if start.depth >= end.depth and start.parent:
            up.append(start.tag)
            start = start.parent
        elif end.parent:
            down.append(end.tag)
            end = end.parent
    return "<".join([*up, start.tag]) + ">".join(["", *reversed(down)])
