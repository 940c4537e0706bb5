"""HistNet fits every family of the hosts' configs, or is refused, as docs/families.md says.

A few families run by default. ``HISTNET_FAMILIES=all`` runs them all, in about 12 CPU minutes.
"""

import os
import re

import pytest
from family_checks import NOT_RUN, REFUSED, CannotRunHere, check_family
from family_configs import families
from helpers import ROOT
from mmengine.config import Config

QUICK = (
    'mmseg/ddrnet mmseg/segmenter mmseg/point_rend mmseg/san '
    'mmdet/cascade_rcnn mmdet/fcos mmdet/retinanet mmdet/rtmdet mmdet/glip mmdet/ocsort'
).split()
PAGE = (ROOT / 'docs' / 'families.md').read_text(encoding='utf-8')
TABLE = re.compile(r'<!-- families: (\w+) -->\n(.*?)<!-- end -->', re.DOTALL)


def documented_rows():
    rows = [(host, row) for host, table in TABLE.findall(PAGE) for row in table.splitlines()[2:]]
    return {f'{host}/{row.split()[1]}': row for host, row in rows}


@pytest.mark.parametrize('family', families() if os.getenv('HISTNET_FAMILIES') == 'all' else QUICK)
def test_a_family_does_what_the_docs_say(family):
    try:
        assert str(check_family(family)) == documented_rows()[family]
    except CannotRunHere as reason:
        assert family not in QUICK
        pytest.skip(str(reason))


def test_the_docs_examples_change_the_types(tmp_path):
    found = []
    for number, example in enumerate(re.findall(r'```python\n(_base_.*?)```', PAGE, re.DOTALL)):
        (tmp_path / f'example{number}.py').write_text(example)
        model = Config.fromfile(tmp_path / f'example{number}.py').model
        found.append(re.findall(r"'(Hist\w+|FPN)'", str(model)))
    assert [sorted(types) for types in found] == [
        ['HistDAHead'],
        ['HistOCRHead'],
        ['FPN', 'HistCascadeRoIHead'],
        ['FPN', 'HistRetinaNet', 'HistogramNeck'],
    ]


@pytest.mark.parametrize(('host', 'least'), [('mmseg', 25), ('mmdet', 12)])
def test_the_docs_list_every_family(host, least):
    rows = {family: row for family, row in documented_rows().items() if family.startswith(host)}
    assert list(rows) == [family for family in families() if family.startswith(host)]
    assert sum(REFUSED not in row and NOT_RUN not in row for row in rows.values()) >= least
