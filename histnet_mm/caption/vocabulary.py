"""Words as indices, and names stored inside a state dict."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from histnet_mm.caption.tokenizer import detokenize, tokenize
from histnet_mm.errors import InputError

BOUNDARY, UNKNOWN = 0, 1  # one token both starts and ends a sentence


def frequent_words(captions: Iterable[str], min_count: int, max_size: int) -> list[str]:
    counts = Counter(word for caption in captions for word in tokenize(caption))
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    words = [word for word in ranked[:max_size] if counts[word] >= min_count]
    if not words:
        raise InputError(f'No word occurs {min_count} times in the captions. Lower min_count.')
    return words


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = ['<boundary>', '<unknown>', *words]
        self._indices = {word: index for index, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, caption: str) -> list[int]:
        return [self._indices.get(word, UNKNOWN) for word in tokenize(caption)]

    def decode(self, indices: Iterable[int]) -> str:
        return detokenize([self.words[index] for index in indices])


def pack_names(names: Sequence[str]) -> Tensor:
    """Return names as bytes, so that they travel with the weights that they index."""
    return torch.frombuffer(bytearray(json.dumps(list(names)).encode()), dtype=torch.uint8)


def unpack_names(packed: Tensor) -> list[str]:
    return json.loads(bytes(packed.tolist()))
