import shutil

import numpy as np
import pytest
import torch
from helpers import brief, file_size_limit, state
from PIL import Image
from torch.testing import assert_close

from histnet_mm import InputError
from histnet_mm.apis import load_config, load_inferencer, train
from histnet_mm.apis import test as score
from histnet_mm.caption import features
from histnet_mm.caption.chain import convnet_chain
from histnet_mm.caption.convnet import Convnet, Pooling
from histnet_mm.caption.datasets import CaptionDataset
from histnet_mm.caption.vocabulary import unpack_names
from histnet_mm.data.scenes import write_scenes
from histnet_mm.paths import cache_root


def convnet(name='test_resnet', size=64, **options):
    return Convnet(model_name=name, pretrained=False, size=size, **options).eval()


@pytest.mark.parametrize('name', ['vgg16', 'resnet18', 'mobilenetv3_small_050', 'convnext_atto'])
@torch.no_grad()
def test_fully_convolutional_is_the_plain_network_on_its_crop(name):
    model, images = convnet(name, 224), torch.randint(256, (1, 3, 224, 224))
    plain = model.backbone.net((images - model.mean) / model.std)
    assert_close(model.score_map(images, window=224)[:, :, 0, 0], plain, rtol=1e-3, atol=1e-4)
    assert model.score_map(torch.zeros(1, 3, 256, 320)).shape == (1, 1000, 2, 4)


def test_a_transformer_works_at_its_one_scale():
    model = convnet('test_vit', 160, labels=['a', 'b'])
    assert model(torch.zeros(1, 3, 160, 160)).shape == (1, 2)
    with pytest.raises(InputError, match='one scale'):
        model.backbone(torch.zeros(1, 3, 160, 160), window=64)


def test_the_loss_is_equation_6_1():
    model, images = convnet(labels=list('abc')), torch.rand(2, 3, 64, 64) * 255
    y, p = torch.tensor([[1, 0, 1], [0, 0, 1]]), model(images)
    expected = -(y * p.log() + (1 - y) * (1 - p).log()).sum(1).mean()
    assert_close(model(images, y.bool(), mode='loss')['loss'], expected)


def test_histogram_pooling_keeps_the_mean_probability():
    model, images = convnet(labels=list('abc')), torch.rand(2, 3, 64, 64) * 255
    histogram = model(images, Pooling('histogram', window=32)).view(2, 3, 5)
    assert_close(
        histogram @ torch.linspace(0.2, 1, 5), model.score_map(images, 32).sigmoid().mean((2, 3))
    )


def test_the_papers_three_learning_rates():
    from mmengine.optim import build_optim_wrapper

    cfg = load_config('mlnet_vgg16_1xb100-50k_coco')
    with torch.device('meta'):
        model = convnet('vgg16', labels=['a'], frozen_layers=2)
    groups = build_optim_wrapper(model, dict(cfg.optim_wrapper)).optimizer.param_groups
    rates = {group['params'][0]: group['lr'] for group in groups}
    net = model.backbone.net
    layers = net.features[5], net.pre_logits.fc1, net.pre_logits.fc2, model.output
    assert [rates[layer.weight] for layer in layers] == pytest.approx([1e-4, 1e-3, 1e-3, 1e-2])
    assert [net.features[i].weight.requires_grad for i in (0, 2, 5)] == [False, False, True]


def test_the_cache_resumes_and_is_never_stale(tmp_path, monkeypatch):
    paths = [tmp_path / f'{index}.png' for index in range(5)]
    for index, path in enumerate(paths):
        Image.fromarray(np.random.randint(256, size=(70, 80 + index % 2, 3), dtype='u1')).save(path)
    model, pooling, extract, calls = convnet(labels=['a', 'b']), Pooling(), features.extract, []

    def counting(*arguments):
        calls.append(len(arguments[-1]))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return extract(*arguments)

    def check(scale=96):
        before = len(calls)
        cached = torch.tensor(np.array(features.cached(model, pooling, scale, paths)))
        assert_close(cached, extract(model, pooling, scale, paths))
        return sum(calls[before:])

    monkeypatch.setattr(features, 'extract', counting)
    monkeypatch.setattr(features, 'CHUNK', 2)
    with pytest.raises(KeyboardInterrupt):
        check()
    assert [check(), check(), check(64)] == [3, 0, 5]
    model.output.bias.data += 1
    assert check() == 5
    Image.new('RGB', (80, 70)).save(paths[0])
    assert check() == 5


def test_the_chain(trained, tmp_path):
    config, weights = trained('caption')
    saved, ml, ma = (state(weights.parent / name / 'final.pth') for name in ('', 'ml', 'ma'))
    assert unpack_names(saved['convnets.ml.names']) == ['boat', 'bird', 'island', 'cloud']
    assert {'sail', 'sea', 'blue'} <= set(unpack_names(saved['convnets.ma.names']))
    assert 'boats' in unpack_names(saved['names'])
    assert all(torch.equal(saved[f'convnets.ma.{key}'], value) for key, value in ma.items())
    counter = 'backbone.net.bn1.num_batches_tracked'
    assert ma[counter] == 2 * ml[counter] > 0  # MA-Net went on from ML-Net

    with pytest.raises(InputError, match='already holds a run'):
        train(config, weights.parent)


def test_captioners_share_only_convnets_of_the_same_settings_and_data(trained, tmp_path):
    config, weights = trained('caption')
    folder = shutil.copytree(weights.parent, tmp_path / 'convnets')
    before = (folder / 'ma/final.pth').read_bytes()
    options = brief('caption', 12) | {
        'convnet_dir': str(folder),
        'model.convnets': ['ma'],
        'train_cfg.max_iters': 2,
    }
    shared = state(train(config, tmp_path / 'same', options))
    assert torch.equal(
        shared['convnets.ma.output.weight'], state(folder / 'ma/final.pth')['output.weight']
    )

    write_scenes(tmp_path / 'scenes', train=32, held_out=6, seed=1)  # under the same name
    for change, cause in (
        (
            {'convnets.ml.options.train_dataloader.dataset.name': str(tmp_path / 'scenes')},
            'other images or labels',
        ),
        ({'convnets.ma.options.train_cfg.max_iters': 13}, 'max_iters is 13, and was 12'),
    ):
        with pytest.raises(InputError, match=cause):
            train(config, tmp_path / 'other', options | change)
    assert (folder / 'ma/final.pth').read_bytes() == before


def test_precision_and_amp_reach_the_convnets():
    options = {
        'model.precision': 'bf16',
        'optim_wrapper.type': 'AmpOptimWrapper',
        'convnets.ml.options.model.precision': 'auto',
    }
    chain = convnet_chain(load_config('captioner_tiny_scenes', options))
    assert [chain[name].cfg.model.precision for name in ('ml', 'ma')] == ['auto', 'bf16']
    assert chain['ma'].cfg.optim_wrapper.type == 'AmpOptimWrapper'


def test_a_full_disk_ends_an_extraction_with_a_message(tmp_path):
    paths = [tmp_path / 'a.png'] * 3000
    Image.new('RGB', (64, 64)).save(paths[0])
    with file_size_limit(4096), pytest.raises(InputError, match='Free some space'):
        features.cached(convnet(labels=['a', 'b']), Pooling(), 64, paths)
    assert not list(cache_root().glob('features/.*'))


def test_results_load_in_pycocotools_and_retrieval_runs(trained, scenes, tmp_path):
    from pycocotools.coco import COCO

    score(
        *trained('caption'),
        tmp_path,
        {'model.test_scales': (96, 128)},
        out=str(tmp_path / 'r.json'),
    )
    assert len(COCO(scenes / 'test.captions.json').loadRes(str(tmp_path / 'r.json')).anns) == 6
    options = {
        'model.retrieval': True,
        'test_evaluator': dict(_delete_=True, type='RetrievalMetric'),
    }
    ranks = score(*trained('caption'), tmp_path, options)
    # The same ranks, from the loss of one image and sentence at a time.
    model, data = load_inferencer(*trained('caption')).model, CaptionDataset('scenes', 'test')
    inputs = torch.tensor(np.hstack([scales[0] for scales in model.load_features(data, False)]))

    def loss(row, caption):
        return model.lstm(model.scaler(inputs[[row]]), [model.vocabulary.encode(caption)]).item()

    own_ranks = [
        sum(loss(row, caption) <= loss(image.row, caption) for row in range(6))
        for image in data.images
        for caption in image.captions
    ]
    assert ranks['s2i.MedR'] == np.median(own_ranks)
    assert ranks['s2i.R@1'] == pytest.approx(100 * np.mean(np.equal(own_ranks, 1)))


def test_a_convnet_is_scored_on_its_own_labels_only(trained, tmp_path):
    weights = trained('caption')[1].parent / 'ml' / 'final.pth'
    assert 0 < score('mlnet_tiny_scenes', weights, tmp_path)['mAP'] <= 100
    with pytest.raises(InputError, match="Class 0 is 'boat'"):
        score('manet_tiny_scenes', weights, tmp_path)


def test_the_scaler_is_fitted_once():
    from histnet_mm.caption.scaler import LENGTH, FeatureScaler

    scaler, probabilities = FeatureScaler(4), torch.rand(50, 4)
    scaler.fit(probabilities)
    scaler.fit(probabilities / 9)
    scaled = scaler(probabilities)
    assert_close(scaled.mean(0), torch.zeros(4))
    assert scaled.square().sum(1).mean() == pytest.approx(LENGTH**2)
