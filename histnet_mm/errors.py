"""The one error that commands print without a traceback, and the failures that become it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class InputError(ValueError):
    """Something the user can put right. The message names the file or value, cause and remedy."""


@contextmanager
def plain_failures(writing: object = 'A file') -> Iterator[None]:
    """Report Ctrl-C and a full disk as what they are, whatever error a library wraps them in.

    mmengine, for one, turns Ctrl-C into a ``SyntaxError`` that quotes the whole config.
    """
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause is not None:
            if isinstance(cause, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            if (
                isinstance(cause, OSError)
                and cause.errno in FULL_DISK
                and not isinstance(error, InputError)
            ):
                raise InputError(
                    f'{writing} could not be written: {os.strerror(cause.errno)}. Free some space '
                    'and try again. What was saved before is whole.'
                ) from None
            cause = cause.__context__
        raise
