"""The hook that saves safely, and checks what is loaded."""

import os
from pathlib import Path
from typing import Any

from mmengine.hooks import CheckpointHook
from mmengine.logging import HistoryBuffer
from mmengine.registry import HOOKS
from mmengine.runner import BaseLoop, Runner

from histnet_mm import __version__
from histnet_mm.checkpoints import fit
from histnet_mm.checkpoints.loading import FORMAT
from histnet_mm.checkpoints.saving import ATOMIC, check_finite, plain
from histnet_mm.errors import InputError
from histnet_mm.models.wrappers import unwrap


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """A ``CheckpointHook`` that writes atomically, in plain types, and checks what is loaded.

    Args:
        check_classes: False accepts data whose classes have other names than the checkpoint's.
        end_with_best: ``final.pth`` takes the weights that ``save_best`` kept, not the last ones.
    """

    def __init__(
        self, check_classes: bool = True, end_with_best: bool = False, **options: Any
    ) -> None:
        if end_with_best and not isinstance(options.get('save_best'), str):
            raise InputError('end_with_best needs save_best to name one score.')
        if options.get('max_keep_ckpts') == 1:
            options['max_keep_ckpts'] = 2  # the host deletes the old file before it writes the new
        if '://' not in str(options.get('out_dir')):
            options.setdefault('backend_args', ATOMIC)
        super().__init__(**options)
        self.check_classes, self.end_with_best = check_classes, end_with_best

    def final_weights(self) -> str | None:
        """Return the save whose weights are to be the final ones, if not the last."""
        if not (self.end_with_best and self.best_ckpt_path):
            return None
        # A resumed run may have moved, and its best save may be newer than the save that it read.
        saves = Path(self.out_dir).glob('best_*.pth')
        return next((str(path) for path in sorted(saves, key=os.path.getmtime, reverse=True)), None)

    def _save_checkpoint(self, runner: Runner) -> None:
        check_finite(runner.model)  # before a diverged run's saves push out the last sound ones
        super()._save_checkpoint(runner)

    def _save_best_checkpoint(self, runner: Runner, metrics: dict) -> None:
        absent = set(self.save_best or ()) - {'auto', *metrics}
        if absent:
            runner.logger.warning(f'save_best wants {absent}, but the scores are {[*metrics]}.')
        super()._save_best_checkpoint(runner, metrics | dict.fromkeys(absent))

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        checkpoint['meta'].setdefault('histnet_mm', {}).update(format=FORMAT, version=__version__)
        for key in checkpoint.keys() - {'state_dict'}:
            checkpoint[key] = plain(checkpoint[key])

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        self._check(runner, checkpoint)
        checkpoint.get('meta', {}).pop('config', None)  # resuming would execute this text
        scalars = checkpoint.get('message_hub', {}).get('log_scalars', {})
        for name, history in scalars.items():
            if isinstance(history, list):
                scalars[name] = HistoryBuffer(*history)

    def _check(self, runner: Runner, checkpoint: dict) -> None:
        model, name = unwrap(runner.model), runner._load_from or 'The checkpoint'
        trained_part = getattr(runner, 'trained_part', None)
        if trained_part in ('base', 'all') and not runner._resume:
            fit.check_fit(model, checkpoint, name, within='backbone.')  # a head may be replaced
            return
        fit.check_fit(model, checkpoint, name)
        # The runner builds the loop that is about to run before it loads.
        loops = runner._test_loop, runner._train_loop, runner._val_loop
        built = [loop for loop in loops if isinstance(loop, BaseLoop)]
        loop = runner._train_loop if trained_part else next(iter(built), None)
        if loop is None:
            return
        if loop is not runner._train_loop:
            fit.check_trained(model, checkpoint, name)
        if self.check_classes:
            trained = fit.saved_dataset_meta(checkpoint).get('classes', ())
            fit.check_same_classes(trained, classes_of(loop), name)


def classes_of(loop: BaseLoop) -> list[str]:
    """Return the classes of a loop's data set, or of all its concatenated parts."""
    meta = getattr(loop.dataloader.dataset, 'metainfo', {})
    parts = meta if isinstance(meta, list) else [meta]
    first, *others = (list(part.get('classes') or ()) for part in parts)
    if any(classes != first for classes in others):
        raise InputError('The concatenated data sets differ in their classes. Give them the same.')
    return first
