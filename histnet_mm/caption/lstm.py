"""The language model: one LSTM layer that sees the image at every step (Eq. 6.3-6.10).

Shapes: N sentences, F feature channels, H hidden units, V words. Gates are 4H: i, f, o, g.
"""

from collections.abc import Sequence
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from histnet_mm.caption.vocabulary import BOUNDARY

State = tuple[Tensor, Tensor]


class ImageLSTM(nn.Module):
    def __init__(
        self, num_words: int, feature_size: int, embed_size: int, hidden_size: int, dropout: float
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(num_words, embed_size)
        self.from_word = nn.Linear(embed_size, 4 * hidden_size, bias=False)
        self.from_image = nn.Linear(feature_size, 4 * hidden_size)
        self.from_hidden = nn.Linear(hidden_size, 4 * hidden_size, bias=False)
        self.output = nn.Linear(hidden_size, num_words)  # Eq. 6.9 leaves this layer out
        self.dropout = nn.Dropout(dropout)
        nn.init.normal_(self.embedding.weight, std=0.3)

    def word_gates(self, words: Tensor) -> Tensor:
        return self.from_word(self.dropout(self.embedding(words)))

    def step(self, gates: Tensor, state: State | None) -> State:
        """Advance by a word, given the word's and the image's share of the gates (*, 4H)."""
        if state is not None:
            gates = gates + self.from_hidden(state[0])
        size = self.from_hidden.in_features
        sigmoids, candidate = gates.split([3 * size, size], dim=-1)
        input_gate, forget_gate, output_gate = sigmoids.sigmoid().chunk(3, dim=-1)
        cell = input_gate * candidate.tanh()
        if state is not None:
            cell = cell.addcmul(forget_gate, state[1])
        return output_gate * cell.tanh(), cell

    def forward(
        self, features: Tensor, sentences: Sequence[Sequence[int]], label_smoothing: float = 0
    ) -> Tensor:
        """Return the negative log-likelihood of all the sentences, given their images (N, F)."""
        # Packed, the steps shrink as sentences end, so no work goes into padding.
        pairs = [torch.tensor([[BOUNDARY, *words], [*words, BOUNDARY]]).T for words in sentences]
        packed = pack_sequence(pairs, enforce_sorted=False)
        inputs, targets = packed.data.to(features.device, non_blocking=True).T
        order = cast(Tensor, packed.sorted_indices).to(features.device, non_blocking=True)
        image_gates = self.from_image(features[order])
        state, hiddens = None, []
        for word_gates in self.word_gates(inputs).split(packed.batch_sizes.tolist()):
            live = len(word_gates)
            state = state and (state[0][:live], state[1][:live])
            state = self.step(word_gates + image_gates[:live], state)
            hiddens.append(state[0])
        logits = self.output(self.dropout(torch.cat(hiddens)))
        return F.cross_entropy(logits, targets, reduction='sum', label_smoothing=label_smoothing)
