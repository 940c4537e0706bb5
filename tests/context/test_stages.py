import pytest
import torch
from helpers import wake
from torch.testing import assert_close

from histnet_mm import InputError
from histnet_mm.context import ContextStages, HistogramNeck
from histnet_mm.context.geometry import pyramid_cells, valid_cells
from histnet_mm.context.standardize import RunningStandardizer

ENCODERS = [
    dict(),
    dict(levels=(1, 2, 3)),
    dict(type='UnlockedContext'),
    dict(type='MeanScoreContext'),
    dict(type='MeanFeatureContext'),
]


@pytest.mark.parametrize(
    ('classes', 'options', 'count'),
    [
        (33, dict(), 181_533),
        (8, dict(), 35_608),
        (33, dict(num_stages=3), 2 * 181_533),
        (33, dict(context=dict(type='MeanScoreContext')), 148_467),
        (33, dict(context=dict(type='MeanFeatureContext')), 952_941),
        (33, dict(context=dict(type='UnlockedContext')), 227_271),
        (21, dict(context=dict(out_channels=21)), 89_397),
        (21, dict(context=dict(type='MeanFeatureContext', out_channels=21)), 172_515),
    ],
)
def test_the_papers_extra_parameters(classes, options, count):
    assert sum(p.numel() for p in ContextStages(4096, classes, **options).parameters()) == count


@pytest.mark.parametrize('fusion', ['concat', 'scale_shift'])
def test_a_stage_is_a_classifier_over_the_concatenation(fusion):
    stages = ContextStages(5, 3, fusion=fusion, residual=False, context=dict(standardize=False))
    stage, features, logits = stages.stage2, torch.randn(2, 5, 4, 6), torch.randn(2, 3, 4, 6)
    context = stage.encoder.fc(stage.encoder.histogram(logits.softmax(1)).flatten(1))
    scaled = features * (1 + stage.scale(context)[..., None, None]) if stage.scale else features
    joined = torch.cat([scaled, context[..., None, None].expand(-1, -1, 4, 6)], dim=1)
    weight = torch.cat([stage.local.weight, stage.shift.weight], dim=1)[..., None, None]
    assert_close(stages(features, logits).logits[1], torch.conv2d(joined, weight, stage.local.bias))


@pytest.mark.parametrize('context', ENCODERS)
def test_padding_and_batch_mates_do_not_change_an_image(context):
    stages = wake(ContextStages(5, 3, num_stages=3, context=context)).eval()
    features, logits = torch.randn(2, 5, 8, 10), torch.randn(2, 3, 8, 10)
    together = stages(features, logits, valid_cells([(6 / 8, 7 / 10), (1, 1)], logits))
    alone = stages(features[:1, :, :6, :7], logits[:1, :, :6, :7])
    assert_close(together.logits[-1][:1, :, :6, :7], alone.logits[-1])
    assert not torch.allclose(stages(features, logits).contexts[0][:1], alone.contexts[0])


def test_gradients_reach_the_base_through_the_histogram():
    stages = ContextStages(5, 3, residual=False).eval()
    logits = torch.randn(1, 3, 9, requires_grad=True)
    stages(torch.randn(1, 5, 9), logits).logits[1].square().sum().backward()
    assert logits.grad.abs().sum() > 0


def test_the_prediction_is_the_mean_probability_or_the_last():
    many, one = list(torch.randn(3, 2, 4, 5)), list(torch.randn(3, 2, 1, 5))
    stages = ContextStages(2, 4, prediction='mean')
    assert_close(stages.predict(many).exp(), torch.stack(many).softmax(2).mean(0))
    assert_close(stages.predict(one).sigmoid(), torch.stack(one).sigmoid().mean(0))
    assert ContextStages(2, 4).predict(many) is many[-1]


def test_pyramid_cells_tile_the_valid_rectangle():
    mask = valid_cells([(0.5, 0.75)], torch.empty(1, 1, 8, 8))
    cells = torch.stack(list(pyramid_cells(mask, [2])))
    assert_close(cells.sum(0), mask.long())
    assert cells[1, 0].nonzero().tolist() == [[y, x] for y in (0, 1) for x in (3, 4, 5)]


@pytest.mark.parametrize('batch', [1, 2, 50])
def test_standardizer_learns_the_moments_at_any_batch_size(batch):
    data = torch.randn(200, 3) * torch.tensor([1, 0.01, 0]) + 0.5
    standardizer = RunningStandardizer(3)
    for rows in (*data.split(batch), torch.full((1, 3), torch.nan)):
        standardizer(rows)
    assert_close(standardizer.mean, data.mean(0))
    assert_close(standardizer.variance, data.var(0, correction=0), rtol=1e-3, atol=1e-8)
    assert standardizer.eval()(torch.ones(1, 3))[0, 2] == standardizer.limit


def test_the_neck_starts_as_the_identity_and_ignores_padding():
    neck, levels = HistogramNeck((3, 5)).eval(), (torch.randn(1, 3, 8, 8), torch.randn(1, 5, 4, 4))
    assert_close(neck(levels, [(1, 1)]), levels)
    padded = wake(neck)(levels, [(0.5, 1)])[0][:, :, :4]
    assert_close(padded, neck((levels[0][:, :, :4], levels[1][:, :, :2]), [(1, 1)])[0])
    assert not torch.allclose(padded, levels[0][:, :, :4])
    with pytest.raises(InputError, match='HistEncoderDecoder'):
        neck(levels)


def test_a_level_that_no_head_reads_still_gets_the_gradient_that_ddp_waits_for():
    neck, levels = HistogramNeck((3, 5)), (torch.randn(1, 3, 8, 8), torch.randn(1, 5, 4, 4))
    neck(levels, [])[1].sum().backward()
    assert [name for name, p in neck.named_parameters() if p.grad is None] == []
    assert not neck.shifts['0'].bias.grad.any() and neck.shifts['1'].bias.grad.all()
