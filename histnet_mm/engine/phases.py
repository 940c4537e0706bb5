"""Turn one config with a ``phases`` list into the runs that remain to be done."""

import copy
import json
import re
from pathlib import Path

from mmengine.config import Config
from mmengine.dist import barrier, is_main_process

from histnet_mm.checkpoints.loading import load_from_local
from histnet_mm.engine.checkpoint_hook import last_save
from histnet_mm.errors import InputError
from histnet_mm.files import replacing

FINAL = 'final.pth'


def phase_configs(cfg: Config) -> list[Config]:
    """Return each phase's whole config: ``cfg`` with the phase's own keys merged in."""
    phases = cfg.get('phases') or [dict(name='', train='all')]
    if cfg.get('phases'):
        _check(cfg)
    configs = []
    for index, phase in enumerate(copy.deepcopy(phases)):
        name, part, scale = phase.pop('name'), phase.pop('train'), phase.pop('lr_scale', 1)
        child = copy.deepcopy(cfg)
        child.merge_from_dict(dict(phases=None, load_from=None, resume=False))
        child.merge_from_dict(phase)
        child.phase = dict(name=name, train=part)
        child.work_dir = str(Path(cfg.work_dir, name).absolute())
        if scale != 1:
            child.optim_wrapper.optimizer.lr *= scale
        if child.get('randomness', {}).get('seed') is not None:
            child.randomness.seed += index  # or each phase would meet the same batches first
        configs.append(child)
    return configs


def _check(cfg: Config) -> None:
    names = [phase.get('name') for phase in cfg.phases]
    for name, phase in zip(names, cfg.phases, strict=True):
        if not re.fullmatch(r'\w[\w-]*', name or '') or names.count(name) > 1:
            raise InputError(f'Each phase needs a folder name of its own, got {names}.')
        if phase.get('train') not in ('base', 'new', 'all'):
            raise InputError(f"Phase {name!r} needs train='base', 'new' or 'all'.")
    for length in {'max_iters', 'max_epochs'} & set(cfg.get('train_cfg') or ()):
        if all(length in phase.get('train_cfg', ()) for phase in cfg.phases):
            raise InputError(
                f'train_cfg.{length} would have no effect: every phase sets its own. '
                f'Set phases.0.train_cfg.{length} and so on, and leave it out at the top.'
            )


def occupied(work_dir: str) -> InputError:
    return InputError(
        f'{work_dir} already holds a run. Continue it with --resume, or choose another --work-dir.'
    )


def remaining_phases(cfg: Config) -> list[Config]:
    """Return the configs still to run, each with ``load_from`` and ``resume`` filled in."""
    configs = phase_configs(cfg)
    saves = {index: save for index, child in enumerate(configs) if (save := _last_save(child))}
    load_from = cfg.get('load_from')
    if saves and not cfg.get('resume'):
        raise occupied(cfg.work_dir)
    if saves:
        first = max(saves)
        # load_from is the base's weights unless it is one of this run's saves, as --resume PATH.
        chosen = Path(load_from or '').absolute()
        if chosen.parent == saves[first].parent and chosen.name != FINAL:
            saves[first] = chosen
        elif any(chosen.parent == save.parent for save in saves.values()):
            raise InputError(f'{load_from} is not a save of the latest phase. Use --resume alone.')
        configs[first].merge_from_dict(dict(load_from=str(saves[first]), resume=True))
    else:
        load_from = _starting_weights(cfg)
        parts = [child.phase.train for child in configs]
        first = next((i for i, part in enumerate(parts) if part != 'base'), 0) if load_from else 0
        configs[first].load_from = configs[first].load_from or load_from
    for index in range(first + 1, len(configs)):
        previous = str(Path(configs[index - 1].work_dir, FINAL))
        configs[index].load_from = configs[index].load_from or previous
    if configs[first].phase.train == 'new' and not configs[first].load_from:
        raise InputError(
            f'Phase {configs[first].phase.name!r} freezes the base, but nothing has trained it. '
            "Set load_from, or put a phase with train='base' first."
        )
    return configs[first:]


def _last_save(cfg: Config) -> Path | None:
    hook = cfg.get('default_hooks', {}).get('checkpoint') or {}
    folder = Path(cfg.work_dir)
    if hook.get('out_dir'):
        folder = Path(hook['out_dir'], folder.name).absolute()
    return last_save(folder, hook.get('filename_tmpl'))


def _starting_weights(cfg: Config) -> str | None:
    """Return ``load_from``, remembering it: mmdet's ``--resume`` clears it in the config."""
    record, load_from = Path(cfg.work_dir, 'load_from.json'), cfg.get('load_from')
    if cfg.get('resume') and record.exists():
        return load_from or json.loads(record.read_text())
    is_file = load_from and Path(load_from).is_file()
    if cfg.get('resume') and is_file and 'optimizer' in load_from_local(load_from):
        raise InputError(
            f'{cfg.work_dir} holds nothing to resume, and {load_from} is a save of another run. '
            'To continue that run, give its --work-dir; to start from its weights, drop --resume.'
        )
    barrier()
    if is_main_process():
        with replacing(record) as partial:
            partial.write_text(json.dumps(load_from))
    return load_from
