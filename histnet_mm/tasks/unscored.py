"""A score that cannot be computed is left out, and the log says why."""

import logging

from mmengine.logging import print_log


def leave_out(what: str, why: str) -> dict[str, float]:
    """Log that ``what`` is not scored, and return no scores."""
    print_log(f'Leaving out {what}: {why}.', 'current', logging.WARNING)
    return {}
