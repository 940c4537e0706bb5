"""Schedules that a config derives from another's. Nothing heavy is imported."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from histnet_mm.errors import InputError


def control_phases(phases: Sequence[Mapping]) -> list[dict]:
    """Return the phases of a control: the same base, trained on for as long as HistNet is.

    The base's phases stay as they are. The others become one, named ``longer``, which trains every
    unfrozen layer for as long as they did together, with the settings of the last.

    In a config, import this *after* ``_base_``, or mmengine takes the file for a lazy-import one.
    """
    base = [dict(phase) for phase in takewhile(lambda phase: phase['train'] == 'base', phases)]
    added = phases[len(base) :]
    if not added:
        raise InputError('These phases train only the base, so they have no control.')
    last = added[-1]
    if 'param_scheduler' in last:
        raise InputError(
            f'Phase {last["name"]!r} has a param_scheduler written for its own length. '
            "Write the control's phases out."
        )
    for unit in ('max_iters', 'max_epochs'):
        lengths = [phase.get('train_cfg', {}).get(unit) for phase in added]
        if None not in lengths:
            train_cfg = {**last['train_cfg'], unit: sum(lengths)}
            return [*base, dict(last, name='longer', train='all', train_cfg=train_cfg)]
    raise InputError(
        "A control needs the length of each of HistNet's phases. Give them all "
        'train_cfg.max_iters, or all train_cfg.max_epochs.'
    )
