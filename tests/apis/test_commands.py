import json
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from helpers import CONFIGS, build, run
from PIL import Image

from histnet_mm import InputError
from histnet_mm.apis import SegInferencer, load_config, load_inferencer
from histnet_mm.apis.export import export
from histnet_mm.cli.main import main
from histnet_mm.data.images import read_rgb
from histnet_mm.data.prepared import Prepared
from histnet_mm.data.scenes import PALETTE
from histnet_mm.det.reweighted import ReweightedDetections
from histnet_mm.models.freezing import train_only


def cli(*arguments):
    main([str(argument) for argument in arguments])


def untrained_weights(cfg, folder):
    model = build(cfg.model, 'mmseg')
    labels = range(model.num_classes)
    meta = dict(classes=[str(label) for label in labels], palette=[[0, 0, 0] for _ in labels])
    torch.save(dict(meta=dict(dataset_meta=meta), state_dict=model.state_dict()), folder / 'a.pth')
    return folder / 'a.pth'


def test_a_bare_state_dict_of_another_model_is_blamed_and_not_the_missing_data(
    tmp_path, monkeypatch
):
    monkeypatch.setenv('HISTNET_DATA', str(tmp_path))
    torch.save(torch.nn.Linear(2, 2).state_dict(), tmp_path / 'a.pth')
    with pytest.raises(InputError, match='another model'):
        SegInferencer('histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256', tmp_path / 'a.pth')


def test_the_demo_resolves_what_the_base_cannot(tmp_path, capsys):
    cli('demo', '--work-dir', tmp_path)
    histnet, base = map(float, re.findall(r'mAcc +([\d.]+)', capsys.readouterr().out))
    # Of five classes, a base that guesses between boat and bird gets about four right.
    assert histnet > 95 and base < 85
    colors = {
        tuple(color)
        for color in np.asarray(Image.open(tmp_path / 'demo.png'))[::3, ::3, :3].reshape(-1, 3)
    }
    assert set(PALETTE.values()) <= colors  # the masks show every class
    logs = ''.join(
        path.read_text() for path in tmp_path.glob('histnet/joint/*/vis_data/scalars.json')
    )
    assert 'drift/decode_head.context.stage2.encoder.histogram.centers' in logs


def test_all_tasks_share_a_process_and_take_files_folders_and_arrays(trained, scenes, tmp_path):
    paths = [shutil.copy(scenes / 'images' / f'val00{i}.png', tmp_path) for i in range(2)]
    inferencers = [load_inferencer(*trained(task)) for task in CONFIGS]
    for inferencer in inferencers:
        from_folder, odd = inferencer(tmp_path), np.zeros((50, 131, 3), 'u1')
        for other in (
            inferencer(paths)[1],
            inferencer([odd, read_rgb(tmp_path / 'val001.png')])[1],
        ):
            np.testing.assert_equal(
                other, from_folder[1]
            ) if inferencer.task != 'det' else np.testing.assert_allclose(
                other.scores, from_folder[1].scores, atol=1e-4
            )
        with pytest.raises(InputError, match='uint8 RGB'):
            inferencer(odd.astype(float))
    assert inferencers[0](odd)[0].shape == (50, 131)
    with pytest.raises(InputError, match='cannot run a det config'):
        SegInferencer(*trained('det'))


@pytest.mark.parametrize('task', CONFIGS)
def test_infer_finishes_the_readable_images_and_overwrites_nothing(
    trained, scenes, tmp_path, capsys, task
):
    for name in ('one/a.png', 'two/A.PNG'):
        (tmp_path / 'in' / name).parent.mkdir(parents=True)
        shutil.copy(scenes / 'images/val000.png', tmp_path / 'in' / name)
    (tmp_path / 'in/broken.jpg').touch()
    Image.new('1', (9000, 8000)).save(tmp_path / 'in/huge.png')
    config, weights = trained(task)
    with pytest.raises(SystemExit, match='2 of 4 images'):
        cli('infer', config, tmp_path / 'in', '--weights', weights, '--out', tmp_path / 'out')
    assert re.search(r'broken\.jpg.*huge\.png', capsys.readouterr().err, re.S)
    results = json.loads((tmp_path / 'out/results.json').read_text())
    assert [image['picture'] for image in results['images']] == [
        'pictures/a.jpg',
        'pictures/A-2.jpg',
    ]
    assert len(list((tmp_path / 'out').glob('masks/*'))) == 2 * (task == 'seg')
    assert bool(results['annotations']) == (task != 'seg')
    with pytest.raises(SystemExit, match='not empty'):
        cli('infer', config, tmp_path / 'in', '--weights', weights, '--out', tmp_path / 'in')
    with pytest.raises(SystemExit, match='another model'):
        cli(
            'infer',
            config,
            tmp_path / 'in',
            '--weights',
            trained('det' if task == 'seg' else 'seg')[1],
        )


@pytest.mark.parametrize(
    ('task', 'titles'),
    [
        ('seg', ['stage 1', 'stage 2', 'prediction', 'histogram', 'learned bins']),
        ('det', ['stage 1', 'stage 2', 'changed by context', 'histogram', 'learned bins']),
        ('caption', ['ma: top labels', 'ml: most active map', 'boat']),
    ],
)
def test_explain(trained, scenes, tmp_path, task, titles):
    config, weights = trained(task)
    image, picture = scenes / 'images/val000.png', tmp_path / 'a.svg'
    cli('explain', config, image, '--weights', weights, '--out', picture)
    texts = re.findall('<!-- (.*) -->', picture.read_text())
    assert set(titles) <= set(texts)
    if task == 'seg':
        segment = SegInferencer(config, weights)
        (with_context,) = segment(image)
        train_only(segment.model, 'base')
        assert f'changed by context: {(segment(image)[0] != with_context).mean():.1%}' in texts


@pytest.mark.parametrize('task', CONFIGS)
def test_threads_may_share_an_inferencer(trained, scenes, task):
    inferencer = load_inferencer(*trained(task))
    images = [read_rgb(scenes / f'images/val00{i}.png')[: 96 - 9 * i, 7 * i :] for i in range(6)]
    alone = [inferencer(image) for image in images]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            np.testing.assert_equal(list(pool.map(inferencer, images * 4)), alone * 4)
    finally:
        sys.setswitchinterval(interval)


def test_a_deep_image_is_scaled_as_the_training_images_were(trained, scenes, tmp_path):
    config, weights = trained('seg')
    saved = torch.load(weights)
    saved['meta']['dataset_meta']['intensity'] = dict(low=1000, high=3048)
    torch.save(saved, tmp_path / 'deep.pth')
    segment, grey = (
        SegInferencer(config, tmp_path / 'deep.pth'),
        np.arange(96 * 96).reshape(96, 96) % 200,
    )
    deep = (1000 + 8 * grey).astype('u2')
    Image.fromarray(deep).save(tmp_path / 'deep.tif')
    for image in (deep, tmp_path / 'deep.tif'):
        np.testing.assert_equal(segment.read(image), np.dstack([grey] * 3))


def test_a_class_name_is_drawn_as_text(tmp_path):
    from histnet_mm.visualization import figures

    figures.save_figure([('t', figures.bars([r'$\nonsense{$'], [1], 'x'))], tmp_path / 'a.svg', 1)
    assert r'$\nonsense{$' in (tmp_path / 'a.svg').read_text()


@pytest.mark.parametrize(('task', 'out'), [('seg', 'masks'), ('det', 'boxes.pkl')])
def test_the_hosts_test_flags(trained, tmp_path, task, out):
    tta = ['--tta'] if task == 'seg' else []
    cli(
        'test',
        *trained(task),
        '--work-dir',
        tmp_path,
        '--out',
        tmp_path / out,
        '--show-dir',
        tmp_path / 'shown',
        *tta,
    )
    assert len(list((tmp_path / 'shown').rglob('*.png'))) == 6
    scores, data = json.loads(next(tmp_path.glob('*/scores.json')).read_text()), Prepared('scenes')
    if task == 'det':
        kept = ReweightedDetections(tmp_path / out, 'scenes').scores(np.ones(6))['mAP']
        assert kept == pytest.approx(100 * scores['pascal_voc/mAP'], abs=1e-4)
    else:
        kept, truth = (
            np.array([Image.open(folder / mask) for _, mask in data.annotations('test', 'masks')])
            for folder in (tmp_path / out, data.root / 'masks')
        )
        assert 100 * (kept == truth).mean() == pytest.approx(scores['aAcc'], abs=0.01)


WITHOUT_PLUGIN = """
import runpy, sys
import mmcv.ops  # stands for a compiled mmcv
for part in ('seg', 'det', 'context', 'engine', 'models', 'checkpoints'):
    sys.modules[f'histnet_mm.{part}'] = None
script, *sys.argv[1:] = sys.argv[1:]
runpy.run_path(script, run_name='__main__')
"""


@pytest.mark.parametrize('task', ['seg', 'det'])
def test_the_exported_base_scores_as_stage_1_without_the_plugin(trained, tmp_path, task):
    from helpers import host_script

    from histnet_mm.apis import test as score

    folder = export(*trained(task), tmp_path / 'base', base_only=True)
    files = folder / 'base.py', folder / 'base.pth'
    log = run(
        '-c', WITHOUT_PLUGIN, host_script(f'mm{task}', 'test.py'), *files, '--work-dir', tmp_path
    )
    key = 'mIoU' if task == 'seg' else 'pascal_voc/mAP'
    stock = float(re.findall(rf'{key}: ([\d.]+)', log)[-1])
    assert stock == pytest.approx(score(*trained(task), tmp_path)[f's1.{key}'], abs=1e-4)


def test_onnx_matches_the_inferencer_at_another_size(trained, scenes, tmp_path):
    onnxruntime = pytest.importorskip('onnxruntime')
    session = onnxruntime.InferenceSession(
        export(*trained('seg'), tmp_path, onnx=True) / 'model.onnx'
    )
    image = np.ascontiguousarray(read_rgb(scenes / 'images/val000.png')[:83, 9:])
    (logits,) = session.run(None, dict(images=image.transpose(2, 0, 1)[None].astype('f4')))
    assert (logits[0].argmax(0) == SegInferencer(*trained('seg'))(image)[0]).mean() > 0.999


def test_onnx_resizes_for_a_transformer_as_its_pipeline_does(tmp_path):
    onnxruntime = pytest.importorskip('onnxruntime')
    options = {
        'model.backbone.model_args': dict(dynamic_img_size=True, depth=3, embed_dim=24),
        'model.backbone.out_indices': (0, 1, 2),
        'model.decode_head.in_channels': (24, 24, 24),
        'model.precision': 'fp32',
        'model.backbone.frozen_layers': 0,
    }
    cfg = load_config('histnet-fcn_dinov2-s_1xb8-1k_stanford-224x224', options)
    weights = untrained_weights(cfg, tmp_path)
    session = onnxruntime.InferenceSession(
        export(cfg, weights, tmp_path / 'out', onnx=True) / 'model.onnx'
    )
    image = np.array(Image.fromarray(np.eye(3, dtype='u1')[None] * 255).resize((451, 336)))
    (logits,) = session.run(None, dict(images=image.transpose(2, 0, 1)[None].astype('f4')))
    assert (logits[0].argmax(0) == SegInferencer(cfg, weights)(image)[0]).mean() > 0.98


@pytest.mark.parametrize('name', ['gcnet', 'encnet', 'pspnet'])
def test_a_fused_head_is_exported_as_the_stock_one(name, tmp_path):
    cfg = load_config(f'{name}_mv3-d16_1xb8-3k_siftflow-256x256')
    folder = export(cfg, untrained_weights(cfg, tmp_path), tmp_path / 'out', base_only=True)
    stock = load_config(folder / 'base.py').model.decode_head.type
    assert f'Fused{stock}' == cfg.model.decode_head.type


def test_errors_are_one_line_with_a_remedy(tmp_path):
    with pytest.raises(SystemExit, match='Closest names: histnet-fcn_tiny_scenes'):
        cli('train', 'histnet-fcn_tiny_scene')
    with pytest.raises(SystemExit, match='histnet-mm prepare'):
        cli('train', 'histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256', '--work-dir', tmp_path)
