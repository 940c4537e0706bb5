"""A captioner's report. Retrieval and the Convnets get their scores and curves alone."""

from collections import Counter
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from pycocoevalcap.cider.cider import Cider

from histnet_mm.caption.tokenizer import tokenize
from histnet_mm.tasks.reporter import EXAMPLES, Findings, Reporter
from histnet_mm.visualization.report import charts, examples, tables
from histnet_mm.visualization.report.markup import Html, section, side_by_side, tag

HEADLINE = ('CIDEr', 'BLEU-4', 'METEOR', 'ROUGE-L', 'BLEU-1')
MOST_WORDS = 20
MOST_REPEATS = 8
MOST_REFERENCES = 5


class CaptionRecord(NamedTuple):
    image_id: int
    caption: str
    references: tuple[str, ...]
    """Those that hold a word."""


class CaptionReporter(Reporter):
    subject = 'Image captioning'
    curves: ClassVar = {key: (key, 1.0) for key in ('CIDEr', 'BLEU-4', 'ROUGE-L', 'mAP')}

    def record(self, output: dict) -> CaptionRecord:
        if 'caption' not in output:
            return CaptionRecord(-1, '', ())
        references = tuple(filter(tokenize, output['references']))
        return CaptionRecord(output['image_id'], output['caption'], references)

    def findings(self, records: list, evaluated: dict[str, float], split: str) -> Findings:
        scores = {name: round(float(score), 4) for name, score in evaluated.items()}
        names = [name for name in HEADLINE if name in scores] or [*scores]
        findings = Findings(scores, {name: f'{scores[name]:#.3g}' for name in names})
        if scored := [record for record in records if record.references]:
            written = [tokenize(record.caption) for record in scored]
            wanted = [[*map(tokenize, record.references)] for record in scored]
            ciders = _ciders(written, wanted)
            order = np.argsort(ciders, kind='stable')
            worst, best = order[:EXAMPLES], order[EXAMPLES:][::-1][: EXAMPLES // 2]
            findings.sections = [
                _spread_section(scored, ciders),
                _words_section(written, wanted),
                self._gallery('The worst captions', scored, ciders, worst),
                self._gallery('The best captions', scored, ciders, best) if len(best) else None,
            ]
        return findings

    def _gallery(
        self, title: str, records: list[CaptionRecord], ciders: np.ndarray, rows: np.ndarray
    ) -> Html:
        paths, shown = _paths(self.dataset), []
        for row in rows:
            image_id, caption, references = records[row]
            listed = tag('ul', *(tag('li', text) for text in references[:MOST_REFERENCES]))
            words = tag('div', tag('p', caption or '(no words)'), listed)
            content = tag('div', examples.photo(paths[image_id]), words, class_='captioned')
            shown.append(examples.example(paths[image_id], f'CIDEr {ciders[row]:.2f}', content))
        explanation = "The model's caption is in bold, above the references."
        return section(title, explanation, examples.gallery(shown))


def _paths(dataset: Any) -> dict[int, Path]:
    return {image.id: dataset.paths[image.row] for image in dataset.images}


def _ciders(written: list[list[str]], wanted: list[list[list[str]]]) -> np.ndarray:
    captions = {row: [' '.join(words)] for row, words in enumerate(written)}
    references = {row: [*map(' '.join, texts)] for row, texts in enumerate(wanted)}
    return Cider().compute_score(references, captions)[1]


def _spread_section(records: list[CaptionRecord], ciders: np.ndarray) -> Html:
    counts = Counter(record.caption for record in records)
    common = dict(counts.most_common(MOST_REPEATS))
    columns = {
        'the commonest captions': [*common],
        'images': [tables.number(count, 0) for count in common.values()],
    }
    return section(
        'The captions',
        f'The model wrote {len(counts):,} different captions for {len(records):,} images. CIDEr '
        "rewards the references' rarer words and phrases.",
        side_by_side(
            charts.histogram('CIDEr by image', ciders.tolist(), 'CIDEr'), tables.table(columns)
        ),
    )


def _words_section(written: list[list[str]], wanted: list[list[list[str]]]) -> Html:
    said, true, right = Counter[str](), Counter[str](), Counter[str]()
    for caption, references in zip(written, wanted, strict=True):
        words, known = dict.fromkeys(caption), {word for text in references for word in text}
        said.update(list(words))
        true.update(known)
        right.update(words.keys() & known)
    words_shown = [word for word, _ in said.most_common(MOST_WORDS)]
    hits, uses, needs = (np.array([c[word] for word in words_shown]) for c in (right, said, true))
    columns: dict[str, list] = {
        'word': [*map(tables.name, words_shown)],
        'precision': [*map(tables.bar, tables.ratio(hits, uses))],
        'recall': [*map(tables.number, tables.ratio(hits, needs))],
        'captions with it': [tables.number(count, 0) for count in uses],
    }
    explanation = (
        "These are the model's commonest words. A word is right if one of the image's references "
        'has it too. Precision and recall are in percent.'
    )
    return section('Scores by word', explanation, tables.table(columns))
