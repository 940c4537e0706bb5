"""Decide what a call to ``train`` has to do, from the config and the run's directory."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from histnet_mm.checkpoints.zoo import find_weights
from histnet_mm.engine.plan import (
    START_ANEW,
    Job,
    Save,
    first_phase,
    fresh_jobs,
    resumed_jobs,
)
from histnet_mm.engine.run_directory import Record, RunDirectory, read_save
from histnet_mm.engine.settings import PARTIAL, History, settings_of
from histnet_mm.errors import InputError


@dataclass(frozen=True)
class Agenda:
    """What the main process tells the others."""

    jobs: list[Job]
    record: Record
    history: History


def survey(
    directory: RunDirectory, load_from: str | None, resume: bool | str, may_reschedule: bool
) -> Agenda:
    """Return the work that is left, and record the run in its directory.

    Args:
        resume: True, or the save to continue from. mmdet's script puts that in ``load_from``.
    """
    phases, recorded = directory.phases, directory.record.load_from
    is_fresh = not directory.holds_a_run()
    if not (is_fresh or resume):
        raise InputError(
            f'{directory.path} already holds a run. Continue it with --resume, or choose another '
            '--work-dir.'
        )
    chosen = read_save(resume) if isinstance(resume, str) else None
    if resume and load_from and not _is_the_start(load_from, directory.record):
        named = read_save(load_from) if os.path.isfile(load_from) else None
        if named and named.parameter_groups and not chosen:
            chosen, load_from = named, None
        elif not is_fresh:
            raise InputError(
                f'load_from is {load_from!r}, and was {recorded!r} for the run in '
                f'{directory.path}. It is no save to resume from either. {START_ANEW}'
            )
    if resume:
        load_from = load_from or recorded  # mmdet's --resume clears it in the config
    history = {
        phase.name: settings_of(phase.cfg, phase.part)
        for phase in phases[first_phase(phases, load_from) :]
    }
    if is_fresh and chosen:
        raise InputError(
            f'{directory.path} holds nothing to resume, so {chosen.path} is of another run. To '
            'continue that run, give its --work-dir; to start from its weights, set load_from and '
            'drop --resume.'
        )
    if is_fresh:
        jobs = fresh_jobs(phases, load_from)
    else:
        periodic, final = directory.latest_saves()
        if chosen:
            _check_chosen(chosen, final or periodic)
            periodic, final = directory.with_earlier_phases(chosen), None
        planned = _known_phases(history, final or periodic)
        jobs = resumed_jobs(phases, planned, periodic, final, may_reschedule)
    directory.begin(load_from, is_fresh)
    return Agenda(jobs, directory.record, history)


def _is_the_start(load_from: str, record: Record) -> bool:
    if record.load_from is None:
        return False
    if not record.id:  # format 1 recorded the file that a zoo name stands for
        load_from = find_weights(load_from)
    if os.path.isfile(load_from) and not os.path.exists(record.load_from):  # it may have moved
        return Path(load_from).parts[-2:] == Path(record.load_from).parts[-2:]
    return os.path.abspath(load_from) == os.path.abspath(record.load_from)


def _check_chosen(chosen: Save, latest: Save | None) -> None:
    assert latest is not None
    if not chosen.parameter_groups:
        cause = "holds no optimiser's state"
    elif chosen.run_id != latest.run_id:
        cause = 'is a save of another run'
    elif chosen.phase != latest.phase:
        cause = f'is not a save of the latest phase, {latest.phase!r}'
    else:
        return
    raise InputError(f'{chosen.path} {cause}. Use --resume alone to continue from {latest.path}.')


def _known_phases(planned: History, save: Save | None) -> History:
    """Leave out earlier phases whose files are gone, if the save is too old to remember them."""
    assert save is not None
    names: Sequence[str] = list(planned)
    if not save.history[save.phase].get(PARTIAL) or save.phase not in names:
        return planned
    forgotten = set(names[: names.index(save.phase)]) - set(save.history)
    return {name: settings for name, settings in planned.items() if name not in forgotten}
