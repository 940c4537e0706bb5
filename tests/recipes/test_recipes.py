"""What each recipe chooses for data of a known shape."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import build, det_batch, seg_batch
from PIL import Image

from histnet_mm import InputError
from histnet_mm.apis import load_config
from histnet_mm.data.prepare import prepare
from histnet_mm.data.prepared import Prepared
from histnet_mm.models import hardware
from histnet_mm.recipes import boxes, configs, masks
from histnet_mm.recipes.common import Length


def config_of(source, task, size='small'):
    data = Prepared(prepare('folder', [source], str(source.with_name('prepared')))[0])
    recipe = configs.KINDS[task].recipe(data, size, Length(minutes=10))
    configs.write_config(source.with_name('config.py'), data, recipe)
    return load_config(source.with_name('config.py'))


def with_masks(folder, mask):
    for name in ('images', 'masks'):
        (folder / name).mkdir(parents=True)
        for index in range(3):
            Image.fromarray(mask.astype('u1')).save(folder / name / f'{index}.png')
    (folder / 'classes.txt').write_text('ground\nthing\n')
    return folder


def test_thin_classes_seen_from_above_train_on_native_crops_and_test_by_tiles(tmp_path):
    roads = np.broadcast_to(np.arange(1500) % 50 < 6, (1200, 1500))
    cfg = config_of(with_masks(tmp_path / 'source', roads), 'seg')
    assert cfg.resize.scale_factor == 1 and cfg.model.test_cfg.mode == 'slide'
    assert cfg.model.decode_head.feature_strides[0] == 4
    assert [step.get('direction') for step in cfg.train_pipeline[2:4]] == ['horizontal', 'vertical']
    ground, road = cfg.model.decode_head.loss_decode.class_weight
    assert road / ground == pytest.approx((44 / 6) ** 0.25, abs=0.02)
    assert [phase.train_cfg.max_minutes for phase in cfg.phases] == [6, 4]


def test_a_large_photo_of_one_subject_is_shrunk_and_seen_whole(tmp_path):
    subject = np.pad(np.ones((600, 800)), ((300, 300), (400, 400)))
    cfg = config_of(with_masks(tmp_path / 'source', subject), 'seg')
    assert 245 < min(cfg.resize.scale) < 265 and cfg.model.test_cfg.mode == 'whole'
    assert cfg.model.decode_head.feature_strides[0] == 8
    assert 'vertical' not in str(cfg.train_pipeline)


def test_a_class_without_pixels_has_a_bounded_weight_and_the_mean_pixel_weighs_one():
    shares = np.array([0.9, 0.1, 0])
    weights = masks.class_weights(shares)
    assert shares @ weights == pytest.approx(1, abs=0.01) and weights[1] < weights[2] < 10


@pytest.mark.parametrize(
    ('side', 'count', 'long_side', 'stride', 'proposals'),
    [(8, 60, 1000, 8, 720), (48, 10, 500, 16, 120), (400, 1, 400, 16, 100)],
)
def test_boxes_set_the_resolution_anchors_and_proposals(
    tmp_path, side, count, long_side, stride, proposals
):
    source = tmp_path / 'source'
    for name in ('images', 'labels'):
        (source / name).mkdir(parents=True)
    (source / 'data.yaml').write_text('names: [cell]\ntrain: images\n')
    lines = [f'0 {0.3 + i / 200} 0.5 {side / 1000} {side / 800}\n' for i in range(count)]
    for index in range(3):
        Image.new('RGB', (1000, 800), (index, 0, 0)).save(source / f'images/{index}.png')
        (source / f'labels/{index}.txt').write_text(''.join(lines))
    cfg = config_of(source, 'det')
    anchors = cfg.model.rpn_head.anchor_generator
    assert cfg.resize.scale == (long_side, long_side) and anchors.strides[0] == stride
    assert anchors.scales[0] * stride == pytest.approx(side * long_side / 1000, rel=0.01)
    assert cfg.model.test_cfg.rpn.max_per_img == proposals


def test_the_phases_steps_add_up_and_a_bad_length_is_refused():
    assert [Length(steps=7).part(*span) for span in ((0, 0.6), (0.6, 1))] == [
        'max_iters=4',
        'max_iters=3',
    ]
    for length in (
        dict(minutes=0),
        dict(minutes=float('nan')),
        dict(steps=1),
        dict(minutes=1, steps=9),
    ):
        with pytest.raises(InputError, match='--'):
            Length(**length)


def test_a_rare_class_of_small_objects_gets_anchors():
    def annotation(side, category):
        return dict(image_id=1, category_id=category, bbox=[0, 0, side, side], iscrowd=0)

    coco = dict(
        images=[dict(id=1, width=640, height=480)],
        annotations=[annotation(100, 1)] * 30 + [annotation(40, 2), annotation(200, 3)],
    )
    facts = boxes.measure(SimpleNamespace(annotations=lambda split, kind: coco))
    assert facts.sizes.tolist() == [40, 100, 200]


@pytest.mark.parametrize(
    ('bf16', 'minutes', 'size'), [(True, 8, 'medium'), (True, 5, 'small'), (False, 60, 'small')]
)
def test_on_two_cores_a_medium_model_needs_bf16_and_time(monkeypatch, bf16, minutes, size):
    monkeypatch.setattr('torch.cuda.is_available', lambda: False)
    monkeypatch.setattr('torch.get_num_threads', lambda: 2)
    monkeypatch.setattr(hardware, 'has_bf16', lambda device: bf16)
    assert hardware.suitable_size(minutes) == size


@pytest.mark.parametrize('size', ['medium', 'large'])
@pytest.mark.parametrize('task', ['seg', 'det'])
def test_the_larger_models_train_a_step(scenes, tmp_path, task, size):
    data = Prepared(scenes)
    configs.write_config(tmp_path / 'a.py', data, configs.KINDS[task].recipe(data, size, Length(1)))
    model = build(load_config(tmp_path / 'a.py').model, f'mm{task}').train()
    batch = seg_batch((96, 96), (96, 96)) if task == 'seg' else det_batch([[5, 5, 30, 20]], [])
    model.parse_losses(model(**model.data_preprocessor(batch, True), mode='loss'))[0].backward()
    assert [n for n, p in model.named_parameters() if p.requires_grad and p.grad is None] == []
