"""Rewrite the tables of docs/families.md by trying HistNet on each family. Run it in a checkout.

Name families, such as ``mmseg/ocrnet``, to try only those. A family whose stock model cannot run
on this machine keeps its row, so a GPU, mmpretrain and ``histnet-mm setup`` each fill in some.
"""

import argparse
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / 'docs' / 'families.md'
sys.path.insert(0, str(ROOT / 'tests'))

from family_checks import CannotRunHere, check_family, unrun_row  # noqa: E402
from family_configs import families  # noqa: E402
from test_families import TABLE, documented_rows  # noqa: E402

HEADER = "| family | config tried | head's type | model's type | neck's `in_channels` | setup |"


def write_tables(rows: dict[str, str]) -> None:
    def table(match: re.Match) -> str:
        lines = [rows[name] for name in families() if name.startswith(match[1]) and name in rows]
        lines = [f'<!-- families: {match[1]} -->', HEADER, '|---' * 6 + '|', *lines, '<!-- end -->']
        return '\n'.join(lines)

    PAGE.write_text(TABLE.sub(table, PAGE.read_text(encoding='utf-8')), encoding='utf-8')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('families', nargs='*', default=families())
    rows = documented_rows()
    for family in parser.parse_args().families:
        try:
            rows[family] = str(check_family(family))
        except CannotRunHere as reason:
            rows.setdefault(family, str(unrun_row(family, reason)))
        print(rows[family], flush=True)
        write_tables(rows)


if __name__ == '__main__':
    main()
