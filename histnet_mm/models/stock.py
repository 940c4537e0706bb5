"""How our classes say what they are in a host that lacks this package."""

from typing import ClassVar


class HasStockForm:
    """A class that can rewrite its config for the stock host, without its context layers.

    By default it becomes the host's class that it extends, and loses ``own_arguments``.
    """

    own_arguments: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def stock_config(cls, config: dict, model: dict) -> dict:
        """Return the host's equal of ``config``, which is a part of the ``model`` config."""
        ours = [base for base in cls.__mro__ if issubclass(base, HasStockForm)]
        stock = next(base for base in cls.__mro__ if base not in ours)
        dropped = {name for base in ours for name in base.own_arguments}
        kept = {key: value for key, value in config.items() if key not in dropped}
        return dict(kept, type=stock.__name__)
