"""The hooks that write a report, and mark results with their training, as a test runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.dist import collect_results, is_main_process
from mmengine.hooks import Hook
from mmengine.model import BaseTTAModel
from mmengine.runner import Runner

from histnet_mm import __version__
from histnet_mm.models.wrappers import unwrap
from histnet_mm.tasks.curves import curves_section, read_curves
from histnet_mm.tasks.report_folder import ReportFolder
from histnet_mm.tasks.run_folder import CONFIG, WEIGHTS
from histnet_mm.tasks.table import task_of
from histnet_mm.tasks.tested_split import tested_data, tested_split
from histnet_mm.tasks.training_record import TrainingRecord, append_record, training_record
from histnet_mm.visualization.report.markup import counted
from histnet_mm.visualization.report.page import page

WARNINGS = dict(
    validation='These are validation images, not a test set. If they chose the weights or the '
    'settings, the scores are higher than new images would give.',
    training='These are training images. The scores say nothing about new ones.',
)


class _TrainingReader(Hook):
    """Learn how the tested weights were trained, as the runner loads them."""

    priority = 'LOWEST'
    training: TrainingRecord | None = None

    def __init__(self, cfg: Config) -> None:
        self.cfg, self.task = cfg, task_of(cfg)

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        self.training = training_record(checkpoint)


class ScoredFilesHook(_TrainingReader):
    """Add the training record to the files that the evaluator wrote for compare."""

    def after_test(self, runner: Runner) -> None:
        if self.training and is_main_process():
            for path in filter(Path.is_file, self.task.scored_files(self.cfg)):
                append_record(path, self.training)


class ReportHook(_TrainingReader):
    """Keep a small record of each output, and write the report when the test ends."""

    def __init__(self, cfg: Config, folder: str | Path) -> None:
        super().__init__(cfg)
        self.folder, self.weights = ReportFolder(folder), str(cfg.load_from)
        self.folder.check_writable()

    def before_test(self, runner: Runner) -> None:
        self.reporter = self.task.reporter(unwrap(runner.model), runner.test_loop)
        self.records: list = []

    def after_test_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Sequence = ()
    ) -> None:
        self.records += map(self.reporter.record, outputs)

    def after_test_epoch(self, runner: Runner, metrics: dict | None = None) -> None:
        # 'gpu' only means through the process group, where 'cpu' needs a shared folder.
        records = collect_results(self.records, len(self.reporter.dataset), 'gpu')
        if records is not None:
            self._write(records, metrics or {}, isinstance(runner.model, BaseTTAModel))

    def _write(self, records: list, evaluated: dict, is_augmented: bool) -> None:
        split = tested_split(self.cfg)
        findings = self.reporter.findings(records, evaluated, split)
        phases = [phase['name'] for phase in self.cfg.get('phases') or ()]
        curves = read_curves(Path(self.weights).parent, phases)
        summary = f'{self.reporter.subject}, scored on {counted(len(records), f"{split} image")}'
        html = page(
            self._title(),
            f'{summary} with test-time augmentation.' if is_augmented else f'{summary}.',
            WARNINGS.get(split),
            findings.headline,
            [curves_section(curves, self.reporter.curves), *findings.sections],
            self._facts(),
        )
        about = dict(task=self.task.inferencer.task, split=split, training=self.training)
        self.folder.write_per_image(findings.per_image, about, self.weights)
        self.folder.write(findings.scores | dict(split=split, images=len(records)), html)

    def _title(self) -> str:
        weights, config = Path(self.weights).absolute(), Path(self.cfg.filename or CONFIG)
        if weights.name == WEIGHTS:
            return weights.resolve().parent.name
        return weights.stem if config.name == CONFIG else config.stem

    def _facts(self) -> dict[str, str]:
        """Name files without their folders: a report is passed on to others."""
        facts = {
            'data': tested_data(self.cfg),
            'config': Path(self.cfg.filename or '').name,
            'weights': Path(self.weights).name,
            'training': counted(self.training['steps'], 'step') if self.training else '',
            'written by': f'histnet_mm {__version__}',
        }
        return {name: value for name, value in facts.items() if value}
