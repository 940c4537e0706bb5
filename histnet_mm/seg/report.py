"""A segmentor's report.

Shapes: I images, K classes.
"""

from typing import Any, ClassVar

import numpy as np
from PIL import ImageColor

from histnet_mm.data.palettes import palette_in
from histnet_mm.data.prepared import VOID
from histnet_mm.errors import InputError
from histnet_mm.seg.metric import scores_from_areas
from histnet_mm.seg.report_records import THRESHOLDS, MaskRecord, MaskRecorder, most_changed, worst
from histnet_mm.seg.segmentor import HistEncoderDecoder
from histnet_mm.tasks.reporter import NO_CONTROL, Findings, Reporter
from histnet_mm.tasks.thresholds import Thresholds
from histnet_mm.visualization.report import examples, tables
from histnet_mm.visualization.report.markup import Html, section, tag
from histnet_mm.visualization.report.style import BETTER, RULE, WORSE

TITLES = dict(mIoU='mIoU', aAcc='pixel accuracy', mAcc='mean class accuracy', mDice='mean Dice')
CHANGES = dict(same=RULE, fixed=BETTER, broken=WORSE)
MOST_IN_KEY = 8


def _areas(confusion: Any) -> np.ndarray:
    """Map pixels (K, K) to the correct, predicted and true ones (3, K)."""
    return np.stack([confusion.diagonal(), confusion.sum(0), confusion.sum(1)])


def _ious(areas: np.ndarray) -> np.ndarray:
    correct, predicted, true = areas
    return tables.ratio(correct, predicted + true - correct)


class SegReporter(Reporter):
    subject = 'Semantic segmentation'
    curves: ClassVar = {key: (TITLES[key], 1.0) for key in ('mIoU', 'aAcc', 'mAcc')}

    def __init__(self, model: Any, loop: Any) -> None:
        super().__init__(model, loop)
        self.classes, self.palette = [*map(str, self.meta['classes'])], palette_in(self.meta)
        ignore_index = getattr(loop.evaluator.metrics[0], 'ignore_index', VOID)
        self.recorder = MaskRecorder(len(self.classes), ignore_index)
        if isinstance(model, HistEncoderDecoder):
            model.test_cfg['report_stages'] = True
            if len(self.classes) == 2:
                model.test_cfg['keep_logits'] = True

    def record(self, output: Any) -> MaskRecord:
        return self.recorder(output)

    def findings(self, records: list[MaskRecord], evaluated: dict, split: str) -> Findings:
        confusion = np.zeros((len(self.classes),) * 2)
        for record in records:
            confusion[record.confusion.row, record.confusion.col] += record.confusion.data
        if not confusion.any():
            raise InputError(f'There is nothing to report: every pixel of the {split} set is void.')
        areas = _areas(confusion)
        scores = scores_from_areas(areas)
        scores['mDice'] = np.nanmean(tables.ratio(2 * areas[0], areas[1] + areas[2]))
        scores = {key: round(float(scores[key]), 2) for key in TITLES}
        headline = {f'{TITLES[key]} (%)': tables.number(score) for key, score in scores.items()}
        staged = [_areas(record.stage_1) for record in records if record.stage_1 is not None]
        stage_1 = np.sum(staged, 0) if staged else None
        thresholds = self._thresholds(records)
        meaning = (
            f'A pixel is \u201c{self.classes[-1]}\u201d if its probability reaches the threshold.'
        )
        sections = [
            self._classes_section(areas, stage_1),
            section(
                'Confusion matrix',
                'Each row is a true class, and shows what its pixels were taken for, in percent.',
                tables.confusion(confusion, self.classes, 'pixels'),
            ),
            thresholds.section(meaning, split) if thresholds else None,
            self._worst_section(worst(records)),
            None if stage_1 is None else self._context_section(records, areas, stage_1),
        ]
        per_image = dict(areas=np.stack([_areas(record.confusion) for record in records]))
        scores |= thresholds.scores() if thresholds else {}
        return Findings(scores, headline, sections, per_image)

    def _thresholds(self, records: list[MaskRecord]) -> Thresholds | None:
        counts = [record.by_probability for record in records if record.by_probability is not None]
        if not counts:
            return None
        first, second = np.sum(counts, 0)
        return Thresholds(np.arange(THRESHOLDS) / THRESHOLDS, second, first, second.sum())

    def _classes_section(self, areas: np.ndarray, stage_1: np.ndarray | None) -> Html:
        (correct, predicted, true), ious = areas, _ious(areas)
        columns: dict[str, list] = {
            'class': [*map(tables.name, self.classes, self.palette)],
            'IoU': [*map(tables.bar, ious)],
            'precision': [*map(tables.number, tables.ratio(correct, predicted))],
            'recall': [*map(tables.number, tables.ratio(correct, true))],
            'share of pixels': [tables.number(share, 2) for share in 100 * true / true.sum()],
        }
        if stage_1 is not None:
            columns['IoU from context'] = [*map(tables.change, ious - _ious(stage_1))]
        explanation = (
            'All figures are in percent. A class that is neither present nor predicted has no '
            'IoU, and does not count in the mean.'
        )
        if len(self.classes) > 2:
            explanation += (
                ' Each pixel takes its likeliest class, so there is no threshold to choose.'
            )
        return section('Scores by class', explanation, tables.ranked(ious, columns))

    def _worst_section(self, records: list[MaskRecord]) -> Html | None:
        shown = []
        for record in records:
            assert record.thumbnails is not None
            masks = dict(zip(('truth', 'prediction'), record.thumbnails, strict=False))
            remark = f'{record.wrong / record.labelled:.1%} of labelled pixels are wrong'
            shown.append(self._example(record, remark, masks, {}))
        explanation = 'These have the largest share of wrong pixels. Stripes mark unlabelled ones.'
        return section('The worst images', explanation, examples.gallery(shown)) if shown else None

    def _context_section(
        self, records: list[MaskRecord], areas: np.ndarray, stage_1: np.ndarray
    ) -> Html:
        before, after = (scores_from_areas(each)['mIoU'] for each in (stage_1, areas))
        labelled = areas[2].sum()
        figures = {
            'mIoU of stage 1 (%)': tables.number(before),
            'mIoU from context': tables.change(after - before, element='b'),
            'pixels fixed': f'{sum(record.fixed for record in records) / labelled:.2%}',
            'pixels broken': f'{sum(record.broken for record in records) / labelled:.2%}',
        }
        shown = [self._changed_example(record) for record in most_changed(records)]
        return section(
            'What context changed',
            NO_CONTROL,
            tables.cards(figures),
            tag('h3', 'The images that changed most') if shown else None,
            examples.gallery(shown, width=700),
        )

    def _changed_example(self, record: MaskRecord) -> Html:
        assert record.thumbnails is not None
        truth, final, first = record.thumbnails
        is_right, was_right = final == truth, first == truth
        changes = np.select([is_right & ~was_right, was_right & ~is_right], [1, 2])
        colors = [ImageColor.getrgb(color) for color in CHANGES.values()]
        masks = {'truth': truth, 'stage 1': first, 'prediction': final}
        fixed, broken = record.fixed / record.labelled, record.broken / record.labelled
        remark = f'{fixed:.1%} of labelled pixels were fixed, and {broken:.1%} broken'
        marked = {'fixed (green), broken (red)': examples.mask(changes, colors)}
        return self._example(record, remark, masks, marked)

    def _example(
        self, record: MaskRecord, remark: str, masks: dict[str, np.ndarray], extra: dict[str, Html]
    ) -> Html:
        pictures = {title: examples.mask(mask, self.palette) for title, mask in masks.items()}
        count = len(self.classes)
        areas = np.bincount(np.ravel([*masks.values()]), minlength=count)[:count]
        largest = [label for label in np.argsort(-areas)[:MOST_IN_KEY] if areas[label]]
        return examples.example(
            record.path,
            remark,
            examples.views({'image': examples.photo(record.path)} | pictures | extra),
            examples.key(tables.name(self.classes[i], self.palette[i]) for i in largest),
        )
