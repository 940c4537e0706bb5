"""What can be wrong with one file."""

from histnet_mm.errors import InputError


class Fault(InputError):
    """A bad file, or a bad entry in one. ``prepare`` gathers them and lists them by cause.

    Args:
        cause: A plural heading that faults of one kind share, such as ``'Unreadable images'``.
        detail: A sentence that names the file and quotes the value, without its full stop.
        remedy: What to do, in words that suit every fault of this cause.
    """

    def __init__(self, cause: str, detail: str, remedy: str) -> None:
        super().__init__(cause, detail, remedy)
        self.cause, self.detail, self.remedy = cause, detail, remedy

    def __str__(self) -> str:
        return f'{self.detail}. {self.remedy}'
