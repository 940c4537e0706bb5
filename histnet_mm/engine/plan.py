"""What a config asks to be trained, and what is left of it. Nothing here touches a file."""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mmengine.config import Config

from histnet_mm.configuration.overrides import merge_options
from histnet_mm.engine.schedule import check_schedule, length_of
from histnet_mm.engine.settings import SCHEDULE, History, differences, matches
from histnet_mm.errors import InputError
from histnet_mm.models.freezing import Part

FINAL = 'final.pth'
START_ANEW = 'Restore it to resume, or start a new run in another --work-dir.'


@dataclass(frozen=True)
class Phase:
    """One stretch of training. A config without ``phases`` has one, whose name is empty."""

    name: str
    part: Part
    cfg: Config
    """The run's config with the phase's own keys merged in."""
    has_own_model: bool = False

    @property
    def final(self) -> str:
        return str(Path(self.cfg.work_dir, FINAL))

    @property
    def title(self) -> str:
        return f'phase {self.name!r}' if self.name else 'the run'


@dataclass(frozen=True)
class Save:
    """What a checkpoint says about the run that wrote it."""

    path: str
    run_id: str
    history: History
    """The settings of each phase so far. The last is the one that it belongs to."""
    progress: dict[str, float]
    """How much was done, by the keys that give a length: ``max_iters`` and so on."""
    parameter_groups: int
    """The optimiser's, or 0 if its state was not saved."""

    @property
    def phase(self) -> str:
        return list(self.history)[-1]


@dataclass(frozen=True)
class Job:
    """A phase that is still to train, and where its weights come from."""

    index: int
    load_from: str | None
    resumes: Save | None = None
    reschedules: bool = False
    """Whether the rate or length differs from that of the resumed save."""


def plan_phases(cfg: Config) -> list[Phase]:
    entries = copy.deepcopy(cfg.get('phases')) or [dict(name='', train='all')]
    if cfg.get('phases'):
        _check_phases(cfg)
    phases = []
    for index, entry in enumerate(entries):
        name, part, scale = entry.pop('name'), entry.pop('train'), entry.pop('lr_scale', 1)
        own = copy.deepcopy(cfg)
        merge_options(own, dict(phases=None, load_from=None, resume=False))
        merge_options(own, entry)
        own.work_dir = str(Path(cfg.work_dir, name).absolute())
        if scale != 1:
            own.optim_wrapper.optimizer.lr *= scale
        if own.get('randomness', {}).get('seed') is not None:
            own.randomness.seed += index  # or each phase would meet the same batches first
        phases.append(Phase(name, part, own, has_own_model='model' in entry))
        check_schedule(own, phases[-1].title)
    return phases


def _check_phases(cfg: Config) -> None:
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


def first_phase(phases: Sequence[Phase], load_from: str | None) -> int:
    """Return where a run begins: ``load_from`` stands in for the leading base phases."""
    if not load_from:
        return 0
    return next((index for index, phase in enumerate(phases) if phase.part != 'base'), 0)


def fresh_jobs(phases: Sequence[Phase], load_from: str | None) -> list[Job]:
    first = first_phase(phases, load_from)
    jobs = _jobs_from(phases, first, load_from)
    if phases[first].part == 'new' and not jobs[0].load_from:
        raise InputError(
            f'Phase {phases[first].name!r} freezes the base, but nothing has trained it. '
            "Set load_from, or put a phase with train='base' first."
        )
    return jobs


def _jobs_from(phases: Sequence[Phase], first: int, weights: str | None) -> list[Job]:
    jobs = []
    for index in range(first, len(phases)):
        jobs.append(Job(index, phases[index].cfg.load_from or weights))
        weights = phases[index].final
    return jobs


def resumed_jobs(
    phases: Sequence[Phase],
    planned: History,
    periodic: Save | None,
    final: Save | None,
    may_reschedule: bool = True,
) -> list[Job]:
    """Continue from the latest phase's saves, or refuse a config that they do not follow.

    Args:
        planned: The settings that the config now gives each phase of the run.
        periodic: That phase's last save with the optimiser's state.
        final: Its final weights, if it has ended and has not been lengthened since.
    """
    latest = final or periodic
    assert latest is not None
    changed = _schedule_changes(planned, latest, may_reschedule)
    index = [phase.name for phase in phases].index(latest.phase)
    phase = phases[index]
    if final and not changed:
        return _jobs_from(phases, index + 1, final.path)
    key, length = length_of(phase.cfg)
    if changed and length <= latest.progress[key]:
        raise InputError(
            f'{changed[0]}, but {phase.title} has trained to {latest.progress[key]} already. '
            f'Raise train_cfg.{key} above that, or start a new run in another --work-dir.'
        )
    is_current = periodic and periodic.progress['max_iters'] == latest.progress['max_iters']
    if not (periodic and is_current and periodic.parameter_groups):
        raise InputError(
            f"No save of {phase.title} holds the optimiser's latest state, so it cannot go on. "
            f'Start a new run in another --work-dir, with load_from={latest.path}.'
        )
    job = Job(index, periodic.path, periodic, reschedules=bool(changed))
    return [job, *_jobs_from(phases, index + 1, phase.final)]


def _schedule_changes(planned: History, save: Save, may_reschedule: bool) -> list[str]:
    """Describe the changes to the save's own schedule. Refuse any other: it would be ignored."""
    if list(planned)[: len(save.history)] != list(save.history):
        raise InputError(
            f'{save.path} comes after the phases {list(save.history)}, but the config has '
            f'{list(planned)}. {START_ANEW}'
        )
    changes = []
    for name, saved in save.history.items():
        for key, change in differences(saved, planned[name]).items():
            if not (may_reschedule and name == save.phase and matches(key, SCHEDULE)):
                where = f'phase {name!r} of ' if name else ''
                raise InputError(
                    f'{change} for {where}the run that wrote {save.path}. {START_ANEW}'
                )
            changes.append(change)
    return changes
