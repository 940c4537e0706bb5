import json

from histnet_mm.tasks.curves import read_curves


def log(folder, *entries, end=''):
    (folder / 'vis_data').mkdir(parents=True)
    lines = ''.join(json.dumps(entry) + '\n' for entry in entries)
    (folder / 'vis_data/scalars.json').write_text(lines + end)


def trained(step, loss):
    return dict(step=step, iter=step, loss=loss)


def test_phases_follow_each_other_and_a_resume_replaces_the_lost_steps(tmp_path):
    lost = trained(20, 8), trained(30, 7), dict(step=30, mIoU=1)
    log(tmp_path / 'base/20240101_1', trained(10, 9), *lost, end='{"step": 4')
    log(tmp_path / 'base/20240101_2', trained(20, 6), dict(step=25, mIoU=2))
    log(tmp_path / 'also/20240101_3', trained(10, 5), dict(step=1, mIoU=3))  # an epoch's number
    curves = read_curves(tmp_path, ['skipped', 'base', 'also'])
    assert {step: entry['loss'] for step, entry in curves.training.items()} == {10: 9, 20: 6, 35: 5}
    assert {step: entry['mIoU'] for step, entry in curves.validation.items()} == {25: 2, 35: 3}
    assert curves.phases == dict(base=(0, 25), also=(25, 35))
    assert read_curves(tmp_path / 'also', ['base', 'also']).phases == {'': (0, 10)}
    assert not read_curves(tmp_path / 'absent', []).phases
