"""The runner of one phase, which also scores a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import matplotlib
import torch
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.dist import barrier, is_distributed
from mmengine.hooks import CheckpointHook
from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm
from mmengine.optim import OptimWrapperDict
from mmengine.runner import BaseLoop, Runner
from torch import nn
from torch.utils.data import DataLoader

from histnet_mm.checkpoints.fit import check_same_classes
from histnet_mm.checkpoints.loading import read_checkpoint
from histnet_mm.checkpoints.saving import ATOMIC, check_finite
from histnet_mm.checkpoints.zoo import find_weights
from histnet_mm.configuration.keys import RUNNER_ARGUMENTS
from histnet_mm.configuration.tree import nested_dicts
from histnet_mm.data.prepared import Prepared
from histnet_mm.engine.batches import check_batch_size
from histnet_mm.engine.checkpoint_hook import SafeCheckpointHook, classes_of
from histnet_mm.engine.hooks import BestWeightsHook, BufferHook, RunRecordHook
from histnet_mm.engine.optimizers import merge_groups
from histnet_mm.engine.plan import FINAL, Job
from histnet_mm.engine.ranks import closing_barrier
from histnet_mm.engine.remedies import fitted_loader, mended
from histnet_mm.engine.schedule import replay
from histnet_mm.errors import InputError, plain_failures
from histnet_mm.models.backbones import match_input_statistics, skip_pretrained_weights
from histnet_mm.models.freezing import Part
from histnet_mm.models.precision import PrecisionMixin
from histnet_mm.models.wrappers import unwrap
from histnet_mm.tasks.table import find_task


class PhaseRunner(Runner):
    """mmengine's runner, with safe saving, DDP on CPUs, and checks before any work is done."""

    _load_from: str | None
    job: Job | None = None
    trained_part: Part | None = None
    """What is being trained, while something is."""

    @classmethod
    def with_model(cls, cfg: Config, model: nn.Module | dict) -> Self:
        """Like ``from_cfg``, but the model may be built already."""
        cfg = mended(cfg)
        arguments = {name: cfg[name] for name in RUNNER_ARGUMENTS if name in cfg}
        return cls(**arguments | dict(model=model), cfg=cfg)

    def dump_config(self) -> None:
        """Wait until training begins: the directory may hold another run, with its own config."""

    def keep_config(self) -> None:
        """Write the whole config into the work directory, unless its own file is there."""
        source, self.cfg.resume = self.cfg.filename, False  # resuming is for one call to ask
        if not (source and Path(source).parent.resolve() == Path(self.work_dir).resolve()):
            Runner.dump_config(self)

    def setup_env(self, env_cfg: dict) -> None:
        if get_device() == 'cpu' and self.launcher == 'pytorch' and not is_distributed():
            torch.distributed.init_process_group('gloo')
        super().setup_env(env_cfg)

    def build_model(self, model: nn.Module | dict) -> nn.Module:
        task = find_task(self.cfg)
        if isinstance(model, nn.Module):
            return model
        if task:
            model = task.model_config(self.cfg, model, self._starting_checkpoint)
        built = super().build_model(model)
        match_input_statistics(unwrap(built))
        return built

    def _starting_checkpoint(self) -> dict | None:
        return read_checkpoint(find_weights(self._load_from)) if self._load_from else None

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if not (self.distributed and get_device() == 'cpu'):
            return super().wrap_model(model_wrapper_cfg, model)
        options = dict(
            broadcast_buffers=False,
            find_unused_parameters=self.cfg.get('find_unused_parameters', False),
        )
        options |= {k: v for k, v in (model_wrapper_cfg or {}).items() if k != 'type'}
        return MMDistributedDataParallel(revert_sync_batchnorm(model), **options)

    @staticmethod
    def build_dataloader(dataloader: DataLoader | dict, *args: Any, **kwargs: Any) -> DataLoader:
        if isinstance(dataloader, dict):
            dataloader = fitted_loader(dataloader)
        return Runner.build_dataloader(dataloader, *args, **kwargs)

    def build_optim_wrapper(self, optim_wrapper: Any) -> Any:
        if not isinstance(optim_wrapper, dict):
            return super().build_optim_wrapper(optim_wrapper)
        if optim_wrapper.get('type') == 'AmpOptimWrapper' and get_device() in ('cpu', 'mps'):
            self._use_bf16()  # the host's wrapper would assert
            amp_keys = ('type', 'loss_scale', 'dtype')
            optim_wrapper = {k: v for k, v in optim_wrapper.items() if k not in amp_keys}
        wrapper = super().build_optim_wrapper(optim_wrapper)
        saved = self.job and self.job.resumes
        if not isinstance(wrapper, OptimWrapperDict):
            was_saved_unmerged = saved and saved.parameter_groups == len(
                wrapper.optimizer.param_groups
            )
            if not was_saved_unmerged:
                merge_groups(wrapper.optimizer)
        return wrapper

    def _use_bf16(self) -> None:
        if not isinstance(unwrap(self.model), PrecisionMixin):
            raise InputError(
                "Without CUDA, --amp needs a model type of ours, such as 'HistEncoderDecoder' or "
                "'HistFasterRCNN'."
            )
        for module in self.model.modules():
            if isinstance(module, PrecisionMixin):
                module.precision = 'bf16'

    def build_train_loop(self, loop: BaseLoop | dict) -> BaseLoop:
        built = super().build_train_loop(loop)
        if self.trained_part:
            self._check_data(built)
            check_batch_size(self.model, built)
            if task := find_task(self.cfg):
                task.prepare_to_train(unwrap(self.model))
        return built

    def build_val_loop(self, loop: BaseLoop | dict) -> BaseLoop:
        built = self._check_data(super().build_val_loop(loop))
        if self.trained_part:
            check_same_classes(classes_of(self.train_loop), classes_of(built), 'the training data')
        return built

    def build_test_loop(self, loop: BaseLoop | dict) -> BaseLoop:
        return self._check_data(super().build_test_loop(loop))

    def _check_data(self, loop: BaseLoop) -> BaseLoop:
        if task := find_task(self.cfg):
            task.check_class_count(self.cfg, unwrap(self.model), len(classes_of(loop)))
        return loop

    def _init_model_weights(self) -> None:
        if self._load_from:
            skip_pretrained_weights(unwrap(self.model))
        super()._init_model_weights()

    def load_checkpoint(self, filename: str, *args: Any, **kwargs: Any) -> dict:
        self._load_from = find_weights(str(filename))
        return super().load_checkpoint(self._load_from, *args, **kwargs)

    def resume(self, filename: str, *args: Any, **kwargs: Any) -> None:
        """The host would restore the saved rates and lengths over those of the config."""
        if not (self.job and self.job.reschedules):
            return super().resume(filename, *args, **kwargs)
        if isinstance(self.optim_wrapper, OptimWrapperDict):
            raise InputError('With several optimisers, the schedule cannot change on resuming.')
        configured = [dict(group) for group in self.optim_wrapper.param_groups]
        super().resume(filename, resume_param_scheduler=False)
        for group, options in zip(self.optim_wrapper.param_groups, configured, strict=True):
            group.update(options, params=group['params'])
        replay(self.param_schedulers or [], self.iter, self.epoch)
        self.logger.info(f'The remaining steps follow the new schedule, from step {self.iter}.')

    def train_phase(self, part: Part, job: Job, run: dict, saves_root: str | None) -> None:
        """Train, and write ``final.pth``.

        Args:
            run: What each save records about its run.
            saves_root: Where the periodic saves go, if not into the work directory.
        """
        self._load_from, self._resume, self._has_loaded = job.load_from, bool(job.resumes), False
        for hook in self.hooks:
            if isinstance(hook, CheckpointHook) and saves_root:
                hook.out_dir = saves_root
        self.register_hook(BufferHook())
        self.register_hook(RunRecordHook(run))
        self.keep_config()
        self.job, self.trained_part = job, part
        try:
            Runner.train(self)
        finally:
            self.job = self.trained_part = None
        check_finite(self.model)
        for hook in list(self.hooks):
            if isinstance(hook, SafeCheckpointHook) and (best := hook.final_weights()):
                self.register_hook(BestWeightsHook(best))
        self.save_checkpoint(
            self.work_dir,
            FINAL,
            save_optimizer=False,
            save_param_scheduler=False,
            meta=dict(epoch=self.epoch, iter=self.iter),
            backend_args=ATOMIC,
        )
        barrier()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Surround a training or scoring run."""
        # mmdet draws class names with matplotlib, to which a dollar sign is mathematics.
        with plain_failures(self.work_dir), matplotlib.rc_context({'text.parse_math': False}):
            yield
        closing_barrier()

    def val(self) -> dict:
        with self.running():
            return super().val()

    def test(self) -> dict:
        with self.running():
            scores = super().test()
            for dataset in nested_dicts(self.cfg.test_dataloader):
                if _stands_in_for_a_test_split(dataset):
                    self.logger.warning(
                        f'These are validation scores: {dataset["name"]} has no test split.'
                    )
            return scores


def _stands_in_for_a_test_split(dataset: dict) -> bool:
    is_prepared = {'name', 'split'} <= dataset.keys() and Prepared.folder(dataset['name']).exists()
    return (
        is_prepared and Prepared(dataset['name']).scored_split(dataset['split']) != dataset['split']
    )
