"""Rewrite the tables of results in the Markdown files from the metafiles, their single source.

A table stands between ``<!-- results: PATTERN ... -->`` and ``<!-- end -->``. It has a row for
each model whose name matches a shell pattern, in the patterns' order. ``gains`` in place of
``results`` gives the gains over the controls.
"""

import os
import re
from fnmatch import filter as matching
from pathlib import Path

from histnet_mm.checkpoints.zoo import zoo_models

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r'(<!-- (results|gains): (.+?) -->\n).*?(<!-- end -->)', re.DOTALL)


def table(kind: str, patterns: list[str], folder: Path) -> str:
    models, rows = zoo_models(), []
    if unmatched := [pattern for pattern in patterns if not matching(models, pattern)]:
        raise ValueError(f'A table in {folder} names {unmatched}, which no metafile lists.')
    for name in dict.fromkeys(name for pattern in patterns for name in matching(models, pattern)):
        model, metadata = models[name], models[name]['Metadata']
        link = f'[{metadata["Label"]}]({os.path.relpath(ROOT / model["Config"], folder)})'
        if kind == 'gains':
            gains = metadata['Gain over Control'].items()
            cells = {metric: '{:+.2f} [{:+.2f}, {:+.2f}]'.format(*gain) for metric, gain in gains}
            rows.append({'model': link, 'seeds': str(metadata.get('Seeds', 1))} | cells)
            continue
        for result in model['Results']:
            row = {'model': link + (f', {result["Output"]}' if 'Output' in result else '')}
            for metric, value in result['Metrics'].items():
                digits = 3 if metric.startswith(('BLEU', 'METEOR', 'ROUGE', 'CIDEr')) else 1
                row[metric] = f'{value:.{digits}f}'
                if 'Standard Deviation' in result:
                    row[metric] += f' ± {result["Standard Deviation"][metric]:.{digits}f}'
            if 'Training Minutes' in metadata and 'Output' not in result:
                row['minutes'] = str(metadata['Training Minutes'])
            rows.append(row)
    columns = sorted(dict.fromkeys(key for row in rows for key in row), key='minutes'.__eq__)
    lines = [columns, ['---'] * len(columns), *([row.get(c, '') for c in columns] for row in rows)]
    return ''.join(f'| {" | ".join(line)} |\n' for line in lines)


def rendered() -> dict[Path, str]:
    """Return each page as it should be."""
    return {
        page: BLOCK.sub(
            lambda m, page=page: m[1] + table(m[2], m[3].split(), page.parent) + m[4],
            page.read_text(encoding='utf-8'),
        )
        for page in (ROOT / 'README.md', *ROOT.glob('docs/*.md'), *ROOT.glob('configs/*/README.md'))
    }


if __name__ == '__main__':
    for page, text in rendered().items():
        page.write_text(text, encoding='utf-8')
