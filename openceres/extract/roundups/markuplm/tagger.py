"""MarkupLM under the paper's two heads: begin or other by softmax, and the attributes by a sigmoid each."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoTokenizer, MarkupLMModel
from transformers.utils import logging as transformers_logging

from openceres.errors import InputError
from openceres.extract.roundups.markuplm.manifest import MANIFEST, Manifest
from openceres.extract.roundups.markuplm.windows import MAX_TOKENS, Window, page_windows, to_batch
from openceres.extract.roundups.nodes import ATTRIBUTES, LABELS, NodeScores
from openceres.page.document import Page

WINDOWS_AT_ONCE = 8
_HEADS = "heads.safetensors"


class Tagger(torch.nn.Module):
    def __init__(self, checkpoint: str) -> None:
        """`checkpoint` is a model's name on Hugging Face, or a folder. The heads start untrained."""
        super().__init__()
        transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            self.tokenizer: Any = AutoTokenizer.from_pretrained(checkpoint)
            self.encoder: Any = MarkupLMModel.from_pretrained(checkpoint, add_pooling_layer=False)
        except (OSError, ValueError, TypeError, SafetensorError) as error:
            raise InputError(
                f"Cannot load the MarkupLM checkpoint {checkpoint}: {str(error).splitlines()[0]} "
                "Check the name and the connection to Hugging Face, or give a folder that holds it."
            ) from error
        if not hasattr(self.tokenizer, "get_xpath_seq"):
            raise InputError(f"{checkpoint} is not a MarkupLM checkpoint: its tokenizer reads no XPaths.")
        config = self.encoder.config
        # Positions are numbered from just above the padding token's id.
        self.window = min(MAX_TOKENS, config.max_position_embeddings - (config.pad_token_id or 0) - 1)
        sizes = {"segment": 2, "attributes": len(ATTRIBUTES)}
        self.heads = torch.nn.ModuleDict({name: torch.nn.Linear(config.hidden_size, n) for name, n in sizes.items()})
        self.dropout = torch.nn.Dropout(config.hidden_dropout_prob)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.to(self.device)

    def forward(self, windows: Sequence[Window]) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of each head, a row for each node of each window."""
        inputs, firsts = to_batch(windows, self.tokenizer)
        states = self.encoder(**{name: tensor.to(self.device) for name, tensor in inputs.items()}).last_hidden_state
        nodes = self.dropout(states[firsts.to(self.device)])
        return self.heads["segment"](nodes), self.heads["attributes"](nodes)

    def windows(self, page: Page) -> list[Window]:
        return page_windows(page, self.tokenizer, self.window)

    def scores(self, page: Page) -> NodeScores:
        """A node that two windows hold gets the mean."""
        self.eval()
        windows = self.windows(page)
        sums, counts = torch.zeros(len(page.fields), len(LABELS)), torch.zeros(len(page.fields), 1)
        with torch.no_grad():
            for first in range(0, len(windows), WINDOWS_AT_ONCE):
                batch = windows[first : first + WINDOWS_AT_ONCE]
                segment, attributes = self(batch)
                indexes = torch.tensor([node.index for window in batch for node in window])
                sums.index_add_(0, indexes, torch.cat([segment.softmax(1)[:, 1:], attributes.sigmoid()], 1).cpu())
                counts.index_add_(0, indexes, torch.ones(len(indexes), 1))
        return dict(zip(LABELS, (sums / counts).T.tolist(), strict=True))

    def save(self, folder: Path, epoch: int, development_f1: float) -> Manifest:
        self.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_file(self.heads.state_dict(), folder / _HEADS)
        digest = hashlib.sha256()
        for weights in sorted(folder.glob("*.safetensors")):
            digest.update(weights.read_bytes())
        manifest = Manifest(digest=digest.hexdigest()[:12], epoch=epoch, development_f1=development_f1)
        (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        return manifest

    @classmethod
    def load(cls, folder: Path) -> Self:
        tagger = cls(str(folder))
        try:
            tagger.heads.load_state_dict(load_file(folder / _HEADS))
        except (OSError, RuntimeError, SafetensorError) as error:
            raise InputError(f"{folder / _HEADS} cannot be read. Copy the folder again, or train again.") from error
        return tagger
