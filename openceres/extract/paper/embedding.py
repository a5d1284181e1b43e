"""Section 3.2's alternative to the lexicon: compare the embeddings of the two names. Needs the `embeddings` extra."""

from typing import Any

from openceres.errors import InputError
from openceres.extract.paper.lexicon import plain_name

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MIN_COSINE = 0.6

_MAX_TOKENS = 32


class EmbeddingFilter:
    """`model` is a name on Hugging Face or a folder. A string's vector is the mean over its tokens."""

    def __init__(self, model: str) -> None:
        try:
            import torch  # noqa: F401
            from transformers import AutoModel, AutoTokenizer
            from transformers.utils.logging import disable_progress_bar
        except ImportError as error:
            raise InputError(
                "The embedding filter needs torch and transformers: install the extra `embeddings`."
            ) from error
        disable_progress_bar()  # type: ignore[no-untyped-call, unused-ignore]
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(model)
            self._encoder = AutoModel.from_pretrained(model, use_safetensors=True).requires_grad_(False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot load the embedding model {model!r}. Name a model on Hugging Face, or a folder, with "
                f"safetensors weights, such as {DEFAULT_MODEL}. The cause: {error}"
            ) from error
        self._vectors: dict[str, Any] = {}

    def __call__(self, predicate: str, label: str) -> bool:
        return float(self._vector(plain_name(predicate)) @ self._vector(plain_name(label))) >= MIN_COSINE

    def _vector(self, text: str) -> Any:
        if text not in self._vectors:
            tokens = self._tokenizer(text, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
            mean = self._encoder(**tokens).last_hidden_state[0].mean(dim=0)
            self._vectors[text] = mean / mean.norm()
        return self._vectors[text]
