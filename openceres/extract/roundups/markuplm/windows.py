"""A page's text nodes and their XPaths, in overlapping windows that fit the model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from openceres.page.document import Page

MAX_TOKENS = 512
# A node is classified by its first token, so the end of a long paragraph adds little.
_NODE_SHARE = 4
_OVERLAP = 0.25


@dataclass(frozen=True, slots=True)
class EncodedNode:
    index: int
    tokens: Sequence[int]
    tags: Sequence[int]
    subscripts: Sequence[int]


Window = Sequence[EncodedNode]


def page_windows(page: Page, tokenizer: Any, size: int) -> list[Window]:
    """`size` counts tokens, the two that open and close a window among them."""
    tree = page.root.getroottree()
    encoded = tokenizer.backend_tokenizer.encode_batch([field.text for field in page.fields], add_special_tokens=False)
    nodes = []
    for field, encoding in zip(page.fields, encoded, strict=True):
        # As in pre-training, and unlike `Page.xpath`, an only child has no subscript.
        tags, subscripts = tokenizer.get_xpath_seq(tree.getpath(field.node.element))
        tokens = encoding.ids[: size // _NODE_SHARE] or [tokenizer.unk_token_id]
        nodes.append(EncodedNode(field.index, tokens, tags, subscripts))
    return [nodes[span.start : span.stop] for span in window_spans([len(node.tokens) for node in nodes], size - 2)]


def window_spans(lengths: Sequence[int], room: int) -> Iterator[range]:
    """No node is split, and each window repeats the last quarter of the nodes of the one before."""
    first = 0
    while first < len(lengths):
        end, used = first + 1, lengths[first]
        while end < len(lengths) and used + lengths[end] <= room:
            end, used = end + 1, used + lengths[end]
        yield range(first, end)
        first = end if end == len(lengths) else end - int((end - first) * _OVERLAP)


def to_batch(windows: Sequence[Window], tokenizer: Any) -> tuple[dict[str, torch.Tensor], torch.Tensor]:
    """The encoder's inputs, and a mask of the first token of every node."""
    shape = len(windows), 2 + max(sum(len(node.tokens) for node in window) for window in windows)
    ids = torch.full(shape, tokenizer.pad_token_id)
    tags = torch.tensor(tokenizer.pad_xpath_tags_seq).repeat(*shape, 1)
    subscripts = torch.tensor(tokenizer.pad_xpath_subs_seq).repeat(*shape, 1)
    attention, firsts = torch.zeros(shape, dtype=torch.long), torch.zeros(shape, dtype=torch.bool)
    for row, window in enumerate(windows):
        at = 1
        for node in window:
            span = slice(at, at + len(node.tokens))
            ids[row, span] = torch.tensor(node.tokens)
            tags[row, span], subscripts[row, span] = torch.tensor(node.tags), torch.tensor(node.subscripts)
            firsts[row, at] = True
            at = span.stop
        ids[row, 0], ids[row, at] = tokenizer.cls_token_id, tokenizer.sep_token_id
        attention[row, : at + 1] = 1
    return {"input_ids": ids, "xpath_tags_seq": tags, "xpath_subs_seq": subscripts, "attention_mask": attention}, firsts
