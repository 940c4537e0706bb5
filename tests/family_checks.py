"""Add HistNet to a family's stock config as docs/families.md says, and see what happens."""

import copy
import re
from contextlib import contextmanager
from typing import NamedTuple
from unittest import mock

import torch
from family_configs import batch_for, config_path, stock_model, uses_sync_op
from helpers import build, wake
from mmengine.logging import MessageHub
from mmengine.registry import MODELS, DefaultScope
from torch.nn.modules.batchnorm import _BatchNorm
from torch.testing import assert_close
from torch.utils._pytree import tree_leaves

import histnet_mm.det
import histnet_mm.seg  # noqa: F401
from histnet_mm import InputError
from histnet_mm.mmcv_ops import extension
from histnet_mm.mmcv_ops.stand_ins import STAND_INS
from histnet_mm.models.freezing import additions, train_only
from histnet_mm.ops import LearnableHistogram

REFUSED, NO_HEAD, NOT_RUN = 'refused', '-', 'not run'
NEEDS_AN_OP = 'histnet-mm setup|for device cpu not found'
NEEDS_A_PACKAGE = 'pip install|mmpretrain'
BROKEN_IN_THE_HOST = "'SSDHead' object has no attribute 'loss_cls'"


class CannotRunHere(Exception):
    """The stock model itself needs a package, a compiled op or a device that is not here."""


class Row(NamedTuple):
    """What to write for a family, or that it is refused."""

    family: str
    config: str
    head_type: str
    model_type: str
    in_channels: str = ''
    setup: str = ''

    def __str__(self):
        return f'| {" | ".join(self)} |'


def check_family(family):
    """Return the family's row of the table. Anything but working or a refusal raises."""
    (host, name), config = family.split('/'), stock_model(family)
    names = name, config_path(family).stem
    with_stage, hist_model = add_stage(config), dict(config, type=f'Hist{config.type}')
    if is_refusal(hist_model['type'], host):
        assert refuses(lambda: build(hist_model, host))
        if with_stage:
            assert refuses(lambda: build(last_head(with_stage), host))
        return Row(*names, REFUSED if with_stage else NO_HEAD, REFUSED)
    torch.manual_seed(0)
    MessageHub.get_current_instance().update_info_dict(dict(epoch=0, iter=0))  # for some losses
    with DefaultScope.overwrite_default_scope(host):
        stock, head_type = Stock(family, config), NO_HEAD
        if with_stage:
            refused = refuses(lambda: check_variant(with_stage, stock))
            head_type = REFUSED if refused else f'`{last_head(with_stage).type}`'
        if head_type not in (REFUSED, NO_HEAD):
            hist_model = dict(with_stage, type=hist_model['type'])
        channels = stock.channels()
        in_channels = f'`{spelled(channels)}`'
        if refuses(lambda: check_variant(add_neck(hist_model, channels), stock)):
            check_variant(hist_model, stock)
            in_channels = REFUSED
    setup = 'yes' if stock.ops - set(STAND_INS) or uses_sync_op(family) else ''
    return Row(*names, head_type, f'`{hist_model["type"]}`', in_channels, setup)


def unrun_row(family, reason):
    setup = 'yes' if re.search(NEEDS_AN_OP, str(reason)) else ''
    return Row(family.split('/')[1], config_path(family).stem, NOT_RUN, NOT_RUN, '', setup)


def last_head(config):
    heads = config.get('decode_head') or config.get('roi_head')
    return heads[-1] if isinstance(heads, list) else heads


def add_stage(config):
    config = copy.deepcopy(config)
    if head := last_head(config):
        head.type = f'Hist{head.type}'.replace('Standard', '')
        return config
    return None


def add_neck(config, channels):
    necks = config.get('neck') or []
    necks = necks if isinstance(necks, list) else [necks]
    return dict(config, neck=[*necks, dict(type='HistogramNeck', in_channels=channels)])


def spelled(channels):
    same = len(channels) > 1 and len(set(channels)) == 1
    return f'[{channels[0]}] * {len(channels)}' if same else str(channels)


def is_refusal(name, host):
    return not isinstance(MODELS.children[host].get(name), type)


def refuses(action):
    try:
        action()
    except InputError as error:
        assert '\n' not in str(error)
        return True
    return False


@contextmanager
def watching_kernels():
    """Yield the names of the mmcv ops that get called, and of those given what they cannot read."""
    called, misfed, choose = set(), set(), extension._choose

    def watched(name, tensor):
        def op(*arguments, **options):
            tensors = [
                value for value in tree_leaves((arguments, options)) if torch.is_tensor(value)
            ]
            called.add(name)
            if any(t.dtype == torch.bfloat16 or not t.is_contiguous() for t in tensors):
                misfed.add(name)
            return choose(name, tensor)(*arguments, **options)

        return op

    with mock.patch.object(extension, '_choose', watched):
        yield called, misfed


class Stock:
    """A stock model with random weights, what it predicts, and which of mmcv's ops it calls."""

    def __init__(self, family, config):
        self.host, self.config = family.split('/')[0], config
        try:
            with watching_kernels() as (self.ops, self.misfed):
                self._run(family)
        except (ImportError, InputError, RuntimeError, KeyError, AttributeError) as error:
            if re.search(f'{NEEDS_AN_OP}|{NEEDS_A_PACKAGE}|{BROKEN_IN_THE_HOST}', str(error)):
                raise CannotRunHere(str(error)) from error
            raise

    def _run(self, family):
        model = build(copy.deepcopy(self.config), self.host)
        model.init_weights()
        wake(model, std=0.02)  # or whole branches, and the offsets of DCN, would count for nothing
        if family == 'mmdet/queryinst':  # the host cannot paste the mask of a box off the image
            for head in model.roi_head.bbox_head:
                head.fc_reg.weight.data *= 0.01
        self.batch = batch_for(family, model)
        settle_norms(model, self.batch)
        self.weights = copy.deepcopy(model.state_dict())
        if not hasattr(model, 'rpn_head') and hasattr(model, 'roi_head'):
            for sample in self.batch['data_samples']:
                sample.proposals = type(sample.gt_instances)(bboxes=sample.gt_instances.bboxes + 2)
        self.features = features(model, self.batch)
        self.predictions = predict(model, self.batch)
        self.losses = set(losses(model, self.batch))
        self.keys = list(model.state_dict())  # DDQ adds some as it runs

    def channels(self):
        levels = [level[0] if isinstance(level, list) else level for level in self.features]
        return [level.shape[1] for level in levels]


def settle_norms(model, batch):
    """Give each BatchNorm its input's scale, or deep networks' features overflow or vanish."""

    def settle(norm, inputs):
        norm.running_var.fill_(inputs[0].square().mean())

    norms = (module for module in model.modules() if isinstance(module, _BatchNorm))
    hooks = [norm.register_forward_pre_hook(settle) for norm in norms]
    features(model, batch)
    for hook in hooks:
        hook.remove()


def check_variant(config, stock):
    model = build(copy.deepcopy(config), stock.host)
    model.init_weights()
    missing, unexpected = model.load_state_dict(stock.weights, strict=False)
    added = tuple(f'{name}.' for name in additions(model))
    assert not unexpected and missing and all(key.startswith(added) for key in missing)
    with watching_kernels() as (_, misfed):
        assert_predicts_as(stock, model)
        for addition in additions(model).values():
            wake(addition, std=0.02)
        assert_trains(model, stock)
        if hasattr(model, 'precision'):
            model.load_state_dict(stock.weights, strict=False)
            model.precision = 'bf16'
            assert all(values.isfinite().all() for values in predict(model, stock.batch))
            assert_trains(model, stock)
    assert misfed <= stock.misfed, misfed  # some ops make their own copies

    train_only(model, 'base')
    assert list(model.state_dict()) == stock.keys
    if head := last_head(config):
        kind = MODELS.children[stock.host].get(head['type'])
        if hasattr(kind, 'stock_config'):
            assert kind.stock_config(head, config) == last_head(stock.config)
    if hasattr(model, 'stock_config'):
        assert model.stock_config(copy.deepcopy(config), config)['type'] == stock.config.type


def assert_predicts_as(stock, model):
    for ours, theirs in zip(predict(model, stock.batch), stock.predictions, strict=True):
        assert theirs.numel() and ours.shape == theirs.shape
        # Rounding may swap nearly tied boxes, or the points that PointRend refines.
        close = torch.isclose(ours, theirs, rtol=1e-3, atol=1e-3 * theirs.std(correction=0).item())
        assert close.float().mean() > (0.99 if stock.host == 'mmseg' else 0.7)
    # An untrained head's scores hardly depend on its input, so look at that too.
    for ours, theirs in zip(features(model, stock.batch), stock.features, strict=True):
        if torch.is_tensor(theirs):
            assert_close(ours, theirs, rtol=0, atol=1e-3 * theirs.abs().max().item())


def assert_trains(model, stock):
    model.zero_grad()
    terms = losses(model, stock.batch)
    assert stock.losses <= set(terms)
    total, _ = model.parse_losses(terms)
    total.backward()
    assert total.isfinite()
    for addition in additions(model).values():
        assert all(weight.grad.isfinite().all() for weight in addition.parameters())
        (bins,) = (part for part in addition.modules() if isinstance(part, LearnableHistogram))
        assert bins.centers.grad.any()


def outputs(sample):
    if 'seg_logits' in sample:
        return [sample.seg_logits.data]
    if 'pred_instances' not in sample:
        return [sample.pred_panoptic_seg.sem_seg.float()]
    found = sample.pred_instances
    return [found.scores.sort().values, found.bboxes.sort(0).values]


@torch.no_grad()
def features(model, batch):
    inputs = model.data_preprocessor(copy.deepcopy(batch), False)['inputs']
    if hasattr(model, 'in_precision'):
        return model.in_precision(model.eval().extract_feat, inputs)
    return model.eval().extract_feat(inputs)


@torch.no_grad()
def predict(model, batch):
    torch.manual_seed(0)  # SegNeXt draws its bases in testing too
    samples = model.eval().test_step(copy.deepcopy(batch))
    if type(getattr(model, 'bbox_head', None)).__name__ in ('CornerHead', 'CentripetalHead'):
        # Random corners seldom pair up, so take the maps that boxes would come from.
        return tree_leaves(model(**model.data_preprocessor(copy.deepcopy(batch)), mode='tensor'))
    return [values for sample in samples for values in outputs(sample)]


def losses(model, batch):
    return model.train()(**model.data_preprocessor(copy.deepcopy(batch), True), mode='loss')
