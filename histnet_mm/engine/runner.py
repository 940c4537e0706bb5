"""The runner that ``runner_type = 'HistRunner'`` selects."""

import copy
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.dist import barrier, broadcast, is_distributed, is_main_process
from mmengine.hooks import Hook
from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm
from mmengine.registry import RUNNERS
from mmengine.runner import Runner
from torch import nn

from histnet_mm.engine.checkpoint_hook import ATOMIC, unwrap
from histnet_mm.engine.phases import FINAL, remaining_phases
from histnet_mm.engine.ranks import closing_barrier
from histnet_mm.errors import InputError
from histnet_mm.files import replacing
from histnet_mm.models.backbones import StartsFromImageNet
from histnet_mm.models.freezing import frozen_norms, train_only
from histnet_mm.models.precision import PrecisionMixin


class BufferHook(Hook):
    """Hold frozen BatchNorm statistics still, and evaluate every rank with rank 0's buffers."""

    def before_train(self, runner: Runner) -> None:
        self.norms = frozen_norms(runner.model)

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        for norm in self.norms:  # the loop calls model.train() before every step
            norm.training = False

    def before_val(self, runner: Runner) -> None:
        for buffer in runner.model.buffers():
            broadcast(buffer)

    after_train = before_val


@RUNNERS.register_module()
class HistRunner(Runner):
    """Train a config's phases in turn, resume them safely, and run DDP on CPUs too.

    Each phase gets a runner, a model and a folder of its own. Switching in a hook cannot work:
    DDP and the optimiser fix the set of trained parameters before any hook runs.
    The trained weights end up in ``final.pth`` in the work directory.
    """

    remedies: ClassVar[list[Callable[[Config], None]]] = []
    """Functions that mend a config in place. Each host's package adds its own."""

    is_fine_tuning = False

    @classmethod
    def from_cfg(cls, cfg: Config | dict) -> Self:
        cfg = copy.deepcopy(cfg if isinstance(cfg, Config) else Config(cfg))
        cfg.default_hooks = cfg.get('default_hooks') or {}
        hook = cfg.default_hooks.get('checkpoint') or dict(type='CheckpointHook', interval=1)
        if hook['type'] == 'CheckpointHook':
            cfg.default_hooks.checkpoint = {**hook, 'type': 'SafeCheckpointHook'}
        if (cfg.get('train_cfg') or {}).get('type') == 'IterBasedTrainLoop':
            cfg.train_cfg.type = 'SkippingTrainLoop'
        for remedy in cls.remedies:
            remedy(cfg)
        # mmengine finds loggers and visualisers by name, and would hand back an earlier run's.
        name = cfg.get('experiment_name') or Path(cfg.filename or 'run').stem
        cfg.experiment_name = f'{name}_{uuid.uuid4().hex[:6]}'
        if cfg.get('visualizer'):
            cfg.visualizer.name = cfg.experiment_name
        return super().from_cfg(cfg)

    def setup_env(self, env_cfg: dict) -> None:
        if get_device() == 'cpu' and self.launcher == 'pytorch' and not is_distributed():
            torch.distributed.init_process_group('gloo')
        super().setup_env(env_cfg)

    def build_model(self, model: nn.Module | dict) -> nn.Module:
        built = super().build_model(model)
        train_only(built, self.cfg.get('phase', {}).get('train', 'all'))
        return built

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if not (self.distributed and get_device() == 'cpu'):
            return super().wrap_model(model_wrapper_cfg, model)
        options = dict(
            broadcast_buffers=False,
            find_unused_parameters=self.cfg.get('find_unused_parameters', False),
        )
        options |= {k: v for k, v in (model_wrapper_cfg or {}).items() if k != 'type'}
        return MMDistributedDataParallel(revert_sync_batchnorm(model), **options)

    def build_optim_wrapper(self, optim_wrapper: Any) -> Any:
        """Make the hosts' ``--amp``, which asserts on a CPU, mean bf16 there."""
        is_amp = isinstance(optim_wrapper, dict) and optim_wrapper.get('type') == 'AmpOptimWrapper'
        if is_amp and get_device() == 'cpu':
            model = unwrap(self.model)
            if not isinstance(model, PrecisionMixin):
                raise InputError(
                    "On a CPU, --amp needs the model type 'HistEncoderDecoder' or 'HistFasterRCNN'."
                )
            model.precision = 'bf16'
            amp_keys = ('type', 'loss_scale', 'dtype')
            optim_wrapper = {k: v for k, v in optim_wrapper.items() if k not in amp_keys}
        return super().build_optim_wrapper(optim_wrapper)

    def _init_model_weights(self) -> None:
        """Skip downloading a backbone's ImageNet weights if a checkpoint will replace them."""
        if self._load_from:
            backbone: Any = getattr(unwrap(self.model), 'backbone', None)
            for module in unwrap(self.model).modules():
                if isinstance(module, StartsFromImageNet):
                    module.pretrained = False
            init_cfg = getattr(backbone, 'init_cfg', None)
            if isinstance(init_cfg, dict) and init_cfg.get('type') == 'Pretrained':
                backbone.init_cfg = None
        super()._init_model_weights()

    def train(self) -> nn.Module:
        if 'phase' in self.cfg:
            return self._train_phase()
        for cfg in remaining_phases(self.cfg):
            self.logger.info(f'Training {cfg.phase.train} layers in {cfg.work_dir}')
            self.model = type(self).from_cfg(cfg).train()
        self._has_loaded = True
        if Path(cfg.work_dir) != Path(self.work_dir) and is_main_process():
            with replacing(Path(self.work_dir, FINAL)) as link:
                link.symlink_to(Path(cfg.phase.name, FINAL))
        closing_barrier()
        return self.model

    def val(self) -> dict:
        scores = super().val()
        closing_barrier()
        return scores

    def test(self) -> dict:
        scores = super().test()
        closing_barrier()
        return scores

    def _train_phase(self) -> nn.Module:
        self.is_fine_tuning = self.cfg.phase.train != 'new' and not self._resume
        self.register_hook(BufferHook())
        model = super().train()
        self.is_fine_tuning = False
        self.save_checkpoint(
            self.work_dir,
            FINAL,
            save_optimizer=False,
            save_param_scheduler=False,
            meta=dict(epoch=self.epoch, iter=self.iter),
            backend_args=ATOMIC,
        )
        barrier()
        return model
