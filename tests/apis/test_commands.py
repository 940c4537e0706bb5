import json
import re
import shutil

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
from histnet_mm.mmcv_ops import build as mmcv_build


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
    assert Image.open(tmp_path / 'demo.png').width > 1000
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


@pytest.mark.parametrize('task', CONFIGS)
def test_explain(trained, scenes, tmp_path, task):
    config, weights = trained(task)
    cli(
        'explain',
        config,
        scenes / 'images/val000.png',
        '--weights',
        weights,
        '--out',
        tmp_path / 'a.png',
    )
    assert (
        np.asarray(Image.open(tmp_path / 'a.png').convert('L'))[:, 330:].std() > 10
    )  # beside the image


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
    assert (tmp_path / out).exists() and json.loads(
        next(tmp_path.glob('*/scores.json')).read_text()
    )


WITHOUT_PLUGIN = """
import runpy, sys
sys.modules['histnet_mm'] = None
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
def test_a_tiled_head_is_exported_as_the_stock_one(name, tmp_path):
    cfg = load_config(f'{name}_mv3-d16_1xb8-3k_siftflow-256x256')
    folder = export(cfg, untrained_weights(cfg, tmp_path), tmp_path / 'out', base_only=True)
    stock = load_config(folder / 'base.py').model.decode_head.type
    assert f'Tiled{stock}' == cfg.model.decode_head.type


def test_a_users_folder_gets_configs_that_train(scenes, tmp_path, capsys):
    source = tmp_path / "it's {{$MINE:x}}"
    for name in ('images', 'masks'):
        shutil.copytree(scenes / name, source / name, ignore=shutil.ignore_patterns('t*'))
    shutil.copy(scenes / 'val.instances.json', source / 'instances.json')
    shutil.copy(scenes / 'val.captions.json', source / 'captions.json')
    (source / 'classes.txt').write_text('fog\nsea\nsky\nboat\nbird\n')
    cli('prepare', 'folder', source)
    import shlex

    configs = [
        shlex.split(line)[-1] for line in capsys.readouterr().out.splitlines() if 'Train' in line
    ]
    assert len(configs) == 3
    for index, config in enumerate(configs):
        options = {f'phases.{phase}.train_cfg.max_iters': 1 for phase in range(3)} | {
            'model.backbone.pretrained': False
        }
        if 'convnets' in load_config(config):
            inner = {
                'train_cfg.max_iters': 1,
                'model.pretrained': False,
                'train_dataloader.batch_size': 2,
            }
            options = {f'convnets.direct.options.{key}': value for key, value in inner.items()} | {
                'train_cfg.max_iters': 1,
                'vocabulary.min_count': 1,
            }
        options |= {'train_dataloader.batch_size': 2}
        cli(
            'train',
            config,
            '--work-dir',
            tmp_path / str(index),
            '--cfg-options',
            *(f'{k}={v}' for k, v in options.items()),
        )
        assert torch.load(tmp_path / f'{index}/final.pth', weights_only=True)['meta']['iter'] == 1


def test_errors_are_one_line_with_a_remedy(monkeypatch, tmp_path):
    with pytest.raises(SystemExit, match='Closest names: histnet-fcn_tiny_scenes'):
        cli('train', 'histnet-fcn_tiny_scene')
    with pytest.raises(SystemExit, match='histnet-mm prepare'):
        cli('train', 'histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256', '--work-dir', tmp_path)
    monkeypatch.setattr(mmcv_build, 'mmcv_installed', lambda: False)
    with pytest.raises(SystemExit, match='Run: histnet-mm setup'):
        cli('train', CONFIGS['seg'])


def test_setup_skips_a_working_mmcv_and_explains_what_is_missing(monkeypatch, capsys):
    cli('setup')
    assert 'nothing to do' in capsys.readouterr().out
    monkeypatch.setattr(mmcv_build, 'PROBE', 'raise ImportError("libGL.so.1: cannot open")')
    with pytest.raises(SystemExit, match='apt-get install libgl1'):
        cli('setup')
    monkeypatch.setattr(mmcv_build, 'PROBE', 'import no_mmcv')
    monkeypatch.setenv('CXX', 'no-such-compiler')
    with pytest.raises(SystemExit, match=r'needs a C\+\+20 compiler'):
        cli('setup')
