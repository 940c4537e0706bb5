"""The runner that ``runner_type = 'HistRunner'`` selects."""

import copy
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from mmengine.config import Config
from mmengine.device import get_device
from mmengine.registry import RUNNERS
from torch import nn

from histnet_mm.checkpoints.loading import read_checkpoint, saved_weights
from histnet_mm.configuration.overrides import check_against_file
from histnet_mm.engine.phase_runner import PhaseRunner
from histnet_mm.engine.plan import FINAL, Job, Phase, plan_phases
from histnet_mm.engine.ranks import on_main_process
from histnet_mm.engine.remedies import mended
from histnet_mm.engine.run_directory import RunDirectory
from histnet_mm.engine.survey import Agenda, survey
from histnet_mm.errors import InputError, plain_failures
from histnet_mm.models.freezing import train_only
from histnet_mm.models.wrappers import unwrap
from histnet_mm.tasks.configs import scope_of


@RUNNERS.register_module()
class HistRunner(PhaseRunner):
    """Train a config's phases in turn, in a directory that no other run can touch.

    Each phase gets a runner and a folder of its own, a copy of this runner's model, and the hooks
    that were registered on this one. Switching in a hook cannot work: DDP and the optimiser fix
    the set of trained parameters before any hook runs. The result is ``final.pth``.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._configured_hooks = list(self.hooks)
        self._configured_optimizer = self.optim_wrapper, self.param_schedulers
        rebuilds = any('model' in phase for phase in self.cfg.get('phases') or ())
        self._configured_model = _describe(self.model) if rebuilds else None

    @classmethod
    def from_cfg(cls, cfg: Config | dict) -> Self:
        cfg = cfg if isinstance(cfg, Config) else Config(cfg)
        with plain_failures(cfg.work_dir):
            with scope_of(cfg):
                check_against_file(cfg)
            return super().from_cfg(mended(cfg))

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if self.distributed and self.cfg.get('phases'):  # each phase's runner wraps its own
            return model.to(get_device())
        return super().wrap_model(model_wrapper_cfg, model)

    def train(self) -> nn.Module:
        return self.train_run()

    def train_run(self, is_shared: bool = False) -> nn.Module:
        """Train what is left of the run.

        Args:
            is_shared: Other runs build on this one. So wait for whichever is training it, and
                accept what it holds only if its settings are exactly these.
        """
        with self.running(), ExitStack() as held:
            phases = plan_phases(self.cfg)
            self._check_edits(phases)
            directory = RunDirectory(Path(self.work_dir), phases)
            on_main_process(lambda: held.enter_context(directory.claimed(wait=is_shared)))
            start, resume = self._load_from and str(self._load_from), self._resume or is_shared
            agenda = on_main_process(lambda: survey(directory, start, resume, not is_shared))
            if agenda.jobs:
                self.keep_config()
                self.before_phases(agenda.jobs[0])
            else:
                self.logger.info(f'The run in {self.work_dir} has ended; nothing is left to train.')
                self.model = self._phase_model(phases[-1], is_last=True)
            for job in agenda.jobs:
                self._train_job(phases, job, agenda)
            on_main_process(directory.finish)
            self._load_final_weights()
        return self.model

    def before_phases(self, first: Job) -> None:
        """Override to train something else first, while the directory is held."""

    def _check_edits(self, phases: list[Phase]) -> None:
        """Refuse what was done to this runner and could not reach its phases."""
        if self._configured_model and self._configured_model != _describe(self.model):
            rebuilt = next(phase for phase in phases if phase.has_own_model)
            raise InputError(
                f'runner.model was edited, but {rebuilt.title} builds its own model from the '
                'config. Make the change in the config, or in a hook.'
            )
        now = self.optim_wrapper, self.param_schedulers
        if phases[0].name and now != self._configured_optimizer:
            raise InputError(
                "The runner's optimiser or schedulers were replaced, but each phase builds its "
                'own. Make the change in runner.cfg.'
            )

    def _phase_model(self, phase: Phase, is_last: bool) -> nn.Module:
        if phase.has_own_model:
            model = self.build_model(copy.deepcopy(phase.cfg.model))
        else:
            model = unwrap(self.model) if is_last else copy.deepcopy(unwrap(self.model))
        train_only(model, phase.part)
        return model.to(get_device())

    def _train_job(self, phases: list[Phase], job: Job, agenda: Agenda) -> None:
        phase, runner = phases[job.index], self
        if phase.name:
            self.logger.info(f'Training {phase.part} layers in {phase.cfg.work_dir}')
            runner = self.with_model(phase.cfg, self._phase_model(phase, phase is phases[-1]))
            for hook in self.hooks:
                if not any(hook is configured for configured in self._configured_hooks):
                    runner.register_hook(hook)
        names = list(agenda.history)
        history = {name: agenda.history[name] for name in names[: names.index(phase.name) + 1]}
        saves_root = agenda.record.phases[phase.name]['saves_root']
        runner.train_phase(phase.part, job, dict(id=agenda.record.id, history=history), saves_root)
        if phase is phases[-1]:
            self.model = runner.model

    def _load_final_weights(self) -> None:
        """Leave the model as ``final.pth`` has it, which with ``EMAHook`` is the average."""
        self._load_from, self._resume = str(Path(self.work_dir, FINAL)), False
        weights = saved_weights(read_checkpoint(self._load_from))
        unwrap(self.model).load_state_dict(weights, strict=False)
        self._has_loaded = True


def _describe(model: nn.Module) -> list:
    """Summarise a model closely enough to notice an edit."""
    description: list = []
    for name, module in unwrap(model).named_modules():
        options = {k: v for k, v in vars(module).items() if not k.startswith(('_', 'training'))}
        hooks = len(module._forward_hooks) + len(module._forward_pre_hooks)
        description.append((name, type(module), repr(options), hooks))
    for name, parameter in unwrap(model).named_parameters():
        description.append((name, parameter.requires_grad, parameter.detach().sum().item()))
    return description
