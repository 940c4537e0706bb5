"""A detector's report.

Shapes: K classes, T IoU thresholds.
"""

from heapq import nlargest
from typing import Any, ClassVar, NamedTuple

import numpy as np

from histnet_mm.data.palettes import palette_in
from histnet_mm.det.matching import COCO_RULES, FALSE, HIT, MatchedSet, Matches, Truth, match
from histnet_mm.det.mistakes import Mistakes
from histnet_mm.errors import InputError
from histnet_mm.results import Detections
from histnet_mm.tasks.reporter import CHANGED_EXAMPLES, EXAMPLES, NO_CONTROL, Findings, Reporter
from histnet_mm.tasks.thresholds import Thresholds
from histnet_mm.visualization.report import examples, tables
from histnet_mm.visualization.report.examples import Box
from histnet_mm.visualization.report.markup import Html, counted, section, tag


class BoxRecord(NamedTuple):
    path: str
    size: tuple[int, int]
    truth: Truth
    matches: list[Matches]
    """The prediction's, and then any stage 1's."""


class Judged:
    """One output of the detector on every image. Mistakes are at its best threshold, or this."""

    def __init__(
        self, records: list[BoxRecord], output: int, classes: int, threshold: float | None = None
    ) -> None:
        matches, truths = [r.matches[output] for r in records], [r.truth for r in records]
        self.matched = MatchedSet.of(matches, truths, classes)
        self.precisions = self.matched.average_precisions()
        scores, outcomes = self.matched.arrays['scores'], self.matched.arrays['outcomes'][:, 0]
        self.thresholds = None
        if np.isin(outcomes, (HIT, FALSE)).any():
            objects = self.matched.truth.sum()
            self.thresholds = Thresholds(scores, outcomes == HIT, outcomes == FALSE, objects)
        if threshold is None:
            threshold = self.thresholds.best if self.thresholds else 1
        self.threshold = threshold
        self.mistakes = [Mistakes(*pair, threshold) for pair in zip(matches, truths, strict=True)]


def _truth(image: dict) -> Truth:
    objects = image.get('instances', ())
    return Truth(
        np.array([each['bbox'] for each in objects], float).reshape(-1, 4),
        np.array([each['bbox_label'] for each in objects], int),
        np.array([each.get('ignore_flag', 0) for each in objects], bool),
    )


def _detections(boxes: Any) -> Detections:
    corners, scores = (boxes[key].float().numpy(force=True) for key in ('bboxes', 'scores'))
    return Detections(corners, scores, boxes['labels'].int().numpy(force=True))


class DetReporter(Reporter):
    subject = 'Object detection'
    curves: ClassVar = dict(
        mAP=('VOC mAP', 100.0), bbox_mAP_50=('mAP50', 100.0), bbox_mAP=('mAP50-95', 100.0)
    )

    def __init__(self, model: Any, loop: Any) -> None:
        super().__init__(model, loop)
        self.classes, self.palette = [*map(str, self.meta['classes'])], palette_in(self.meta)
        # A sample's own truth depends on the pipeline, which may have resized it or left it out.
        images = map(self.dataset.get_data_info, range(len(self.dataset)))
        self.truths = {image['img_path']: _truth(image) for image in images}
        if all(truth.is_crowd.all() for truth in self.truths.values()):
            raise InputError('There is nothing to report: the tested images hold no objects.')
        if hasattr(getattr(model, 'roi_head', None), 'context'):
            model.roi_head.test_cfg['report_stages'] = True

    def record(self, output: Any) -> BoxRecord:
        truth, final = self.truths[output.img_path], output.pred_instances
        outputs = [final.to_dict(), *final.get('stages', ())[:1]]
        matches = [match(_detections(boxes), truth) for boxes in outputs]
        if (matches[0].found.labels >= len(self.classes)).any():
            raise InputError(
                f'The model finds more than the {len(self.classes)} classes of the data.'
            )
        return BoxRecord(str(output.img_path), output.ori_shape[:2], truth, matches)

    def findings(self, records: list[BoxRecord], evaluated: dict, split: str) -> Findings:
        final, count = Judged(records, 0, len(self.classes)), len(self.classes)
        stage_1 = None
        if any(len(record.matches) > 1 for record in records):
            # The last output, since an image without proposals has no stages.
            stage_1 = Judged(records, -1, count, final.threshold)
        by_iou = [final.matched.average_precisions(iou) for iou in range(len(COCO_RULES.iouThrs))]
        means = {'mAP50': final.precisions, 'mAP50-95': np.mean(by_iou, 0), 'mAP75': by_iou[5]}
        scores = {name: round(float(np.nanmean(values)), 2) for name, values in means.items()}
        headline = {f'{name} (%)': tables.number(score) for name, score in scores.items()}
        headline['objects'] = tables.number(final.matched.truth.sum(), 0)
        confusion = np.zeros((count + 1, count + 1))
        for mistakes in final.mistakes:
            for pair in mistakes.confusions(nothing=count):
                confusion[pair] += 1
        meaning = 'A detection is right if it has the class of an object and an IoU of 0.5 with it.'
        sections = [
            self._classes_section(final, means['mAP50-95'], confusion, stage_1),
            final.thresholds.section(meaning, split) if final.thresholds else None,
            section(
                'Confusion matrix',
                'Each row is a true class, and shows what its objects were taken for at the best '
                'threshold, in percent. The last column holds the missed objects, and the last '
                'row the detections that found none.',
                tables.confusion(confusion, [*self.classes, '(nothing)'], 'boxes'),
            ),
            self._worst_section(records, final),
            self._context_section(records, final, stage_1) if stage_1 else None,
        ]
        scores |= final.thresholds.scores() if final.thresholds else {}
        return Findings(scores, headline, sections, final.matched.arrays)

    def _classes_section(
        self, final: Judged, strict: np.ndarray, confusion: np.ndarray, stage_1: Judged | None
    ) -> Html:
        hits, kept, objects = confusion.diagonal(), confusion.sum(0), confusion.sum(1)
        columns: dict[str, list] = {
            'class': [*map(tables.name, self.classes, self.palette)],
            'AP50': [*map(tables.bar, final.precisions)],
            'AP50-95': [*map(tables.number, strict)],
            'precision': [*map(tables.number, tables.ratio(hits, kept)[:-1])],
            'recall': [*map(tables.number, tables.ratio(hits, objects)[:-1])],
            'objects': [tables.number(count, 0) for count in objects[:-1]],
        }
        if stage_1:
            changes = final.precisions - stage_1.precisions
            columns['AP50 from context'] = [*map(tables.change, changes)]
        explanation = (
            "Scores are in percent, by COCO's rules. Precision and recall are at the best "
            'threshold. A class without objects does not count in the mean.'
        )
        return section('Scores by class', explanation, tables.ranked(final.precisions, columns))

    def _worst_section(self, records: list[BoxRecord], final: Judged) -> Html | None:
        faulty = [row for row, mistakes in enumerate(final.mistakes) if len(mistakes)]
        shown = []
        for row in nlargest(EXAMPLES, faulty, key=lambda row: len(final.mistakes[row])):
            own = final.mistakes[row]
            remark = f'{len(own.hits)} found, {len(own.missed)} missed, {len(own.false)} false'
            shown.append(self._example(records[row], remark, dict(prediction=own)))
        explanation = (
            'These have the most mistakes at the best threshold. A dashed box is a missed object '
            'in the truth, and a false detection in the prediction.'
        )
        return section('The worst images', explanation, examples.gallery(shown)) if shown else None

    def _context_section(self, records: list[BoxRecord], final: Judged, stage_1: Judged) -> Html:
        before, after = (float(np.nanmean(each.precisions)) for each in (stage_1, final))
        was, now = (np.array([*map(len, each.mistakes)]) for each in (stage_1, final))
        figures = {
            'mAP50 of stage 1 (%)': tables.number(before),
            'mAP50 from context': tables.change(after - before, element='b'),
            'images with fewer mistakes': tables.number((now < was).sum(), 0),
            'images with more': tables.number((now > was).sum(), 0),
        }
        shown = []
        for row in nlargest(CHANGED_EXAMPLES, np.flatnonzero(now != was), abs(now - was).item):
            outputs = {'stage 1': stage_1.mistakes[row], 'prediction': final.mistakes[row]}
            remark = f'{counted(was[row], "mistake")} in stage 1, and {now[row]} with context'
            shown.append(self._example(records[row], remark, outputs))
        return section(
            'What context changed',
            f'{NO_CONTROL} Mistakes are counted at the best threshold of the prediction.',
            tables.cards(figures),
            tag('h3', 'The images that changed most') if shown else None,
            examples.gallery(shown, width=700),
        )

    def _example(self, record: BoxRecord, remark: str, outputs: dict[str, Mistakes]) -> Html:
        truth, missed = record.truth, outputs['prediction'].missed
        boxes = {
            'truth': [
                self._box(truth.boxes[row], truth.labels[row], '', row in missed)
                for row in np.flatnonzero(~truth.is_crowd)
            ]
        }
        for title, own in outputs.items():
            corners, scores, labels = own.found
            boxes[title] = [
                self._box(corners[row], labels[row], f' {scores[row]:.2f}', row in own.false)
                for row in (*own.false, *own.hits)
            ]
        url = examples.photo_url(record.path)
        pictures = {title: examples.boxed(url, record.size, own) for title, own in boxes.items()}
        colors = {box.name: box.color for own in boxes.values() for box in own}
        key = examples.key(map(tables.name, colors, colors.values()))
        return examples.example(record.path, remark, examples.views(pictures), key)

    def _box(self, corners: np.ndarray, label: int, score: str, is_mistake: bool) -> Box:
        return Box(corners.tolist(), self.classes[label], score, self.palette[label], is_mistake)
