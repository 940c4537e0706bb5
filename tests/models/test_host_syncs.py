"""A step never waits for the GPU. Meta tensors hold no values, so reading one back raises."""

from contextlib import nullcontext

import torch
from helpers import CONFIGS, build, seg_batch

from histnet_mm.apis import load_config
from histnet_mm.caption.lstm import ImageLSTM
from histnet_mm.seg import loss


def test_a_segmentors_losses_with_padding_and_class_weights(monkeypatch):
    monkeypatch.setattr(torch, 'autocast', lambda *_, **__: nullcontext())  # it refuses meta
    # The op has its own tests. It avoids the wait only on CUDA.
    monkeypatch.setattr(loss, 'fused_cross_entropy', lambda logits, *_: (logits.sum(),) * 2)
    weights = {'model.decode_head.loss_decode.class_weight': [1, 2, 3, 4, 5]}
    model = build(load_config(CONFIGS['seg'], weights).model, 'mmseg').train()
    batch = model.data_preprocessor(seg_batch((50, 70), (96, 96)), True)
    samples = [sample.to('meta') for sample in batch['data_samples']]
    losses = model.to('meta').loss(batch['inputs'].to('meta'), samples)
    assert losses['decode.s2.loss_ce'].is_meta and losses['decode.s2.loss_ce'].requires_grad


def test_the_lstms_loss():
    total = ImageLSTM(9, 4, 3, 5, 0).to('meta')(torch.empty(2, 4, device='meta'), [[2, 3], [4]])
    assert total.is_meta and total.requires_grad
