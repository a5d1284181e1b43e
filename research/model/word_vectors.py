"""Distils the table of word vectors from a multilingual sentence encoder."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from openceres.extract.model.words import LONGEST_WORD, STEPS_PER_UNIT, VECTORS_FILE, words_in
from openceres.page.document import parse_page
from openceres.page.reader import read_text

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The encoder splits many English words that this model's vocabulary has whole.
_ENGLISH = "google-bert/bert-base-uncased"
_MULTILINGUAL_WORDS, _ENGLISH_WORDS = 56_000, 16_000
_DIMENSIONS = 48
_BATCH = 512
# Latin, Greek, Cyrillic, Hebrew and Arabic words, and Japanese, Chinese and Korean ones.
_WANTED = re.compile("[a-z\u00df-\u06ff]{2,}|[\u3040-\ud7af]+")


def distil_vectors(sites: Iterable[Path]) -> None:
    """The directions that are kept are those in which the words of these sites' templates differ most."""
    usual = [word for word, count in _sites_with_word(sites).items() if count > 1 and _is_wanted(word)]
    words = sorted({*usual, *_multilingual_words(), *_english_words()})
    encoded = _encode(words)
    own = encoded[np.isin(words, usual)]
    _, sizes, directions = np.linalg.svd(own - own.mean(0), full_matrices=False)
    reduced = (encoded - own.mean(0)) @ directions[:_DIMENSIONS].T / np.sqrt(sizes[:_DIMENSIONS])
    rounded = np.round(STEPS_PER_UNIT * reduced / reduced.std()).astype(np.int8)
    np.savez_compressed(VECTORS_FILE, vectors=rounded, words=np.frombuffer(" ".join(words).encode(), np.uint8))


def _sites_with_word(sites: Iterable[Path]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for site in sites:
        pieces, parts = read_text(parse_page(min((site / "pages").iterdir()).read_bytes()).root)
        texts = {piece.text for piece in pieces if len(piece.text) < 40} | {part.classes for part in parts}
        counts.update({word for text in texts for word in words_in(text)})
    return counts


def _multilingual_words() -> list[str]:
    scored = json.loads(Path(hf_hub_download(ENCODER, "tokenizer.json")).read_bytes())["model"]["vocab"]
    by_frequency = (token for token, _ in sorted(scored, key=lambda entry: -entry[1]))
    opening = (token.lstrip("▁") for token in by_frequency if token[0] == "▁" or token >= "\u3040")
    words = dict.fromkeys(word for token in opening for word in words_in(token) if _is_wanted(word))
    return [word for word in words if len(word) > 3 or word >= "\u3040"][:_MULTILINGUAL_WORDS]


def _english_words() -> list[str]:
    tokens = Path(hf_hub_download(_ENGLISH, "vocab.txt")).read_text(encoding="utf-8").split()
    return [token for token in tokens if _is_wanted(token)][:_ENGLISH_WORDS]


def _is_wanted(word: str) -> bool:
    return len(word) <= LONGEST_WORD and _WANTED.fullmatch(word) is not None


def _encode(words: Sequence[str]) -> NDArray[np.float32]:
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER, dtype="bfloat16")
    # Words of one length need no padding.
    order = np.argsort([len(ids) for ids in tokenizer(list(words))["input_ids"]], kind="stable")
    encoded = np.zeros((len(words), encoder.config.hidden_size), np.float32)
    for start in range(0, len(words), _BATCH):
        chosen = order[start : start + _BATCH]
        inputs = tokenizer([words[n] for n in chosen], padding=True, return_tensors="pt")
        with torch.inference_mode():
            summed = (encoder(**inputs).last_hidden_state.float() * inputs["attention_mask"][..., None]).sum(1)
        encoded[chosen] = torch.nn.functional.normalize(summed).numpy()
    return encoded
