"""What it takes to put context stages into a host's head: their arguments, and a place for them."""

from typing import Any, ClassVar

from mmengine.model import BaseModule

from histnet_mm.configuration.arguments import constructor_keys
from histnet_mm.context.stages import ContextStages
from histnet_mm.models.stock import HasStockForm

STAGE_OPTIONS = ('context', 'fusion', 'residual', 'prediction')


class ContextStagesMixin(HasStockForm, BaseModule):
    """Give a head :class:`ContextStages`, and take their arguments beside the head's.

    The host keeps its own names. Cascade R-CNN, K-Net and EMANet have a ``num_stages``, so there
    ours is ``histnet_stages``. ANN has a layer ``context``, so there ours is ``histnet``.
    """

    own_arguments: ClassVar[tuple[str, ...]] = ('num_stages', 'histnet_stages', *STAGE_OPTIONS)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        options = {name: kwargs.pop(name) for name in STAGE_OPTIONS if name in kwargs}
        if 'histnet_stages' in kwargs:
            options['num_stages'] = kwargs.pop('histnet_stages')
        elif 'num_stages' in kwargs and not self.host_has_stages():
            options['num_stages'] = kwargs.pop('num_stages')
        super().__init__(*args, **kwargs)
        stages = ContextStages(*self.stage_sizes(), **options)
        self.add_module('histnet' if hasattr(self, 'context') else 'context', stages)

    @classmethod
    def host_has_stages(cls) -> bool:
        return 'num_stages' in constructor_keys(cls).names

    @property
    def context_stages(self) -> ContextStages:
        return self.histnet if 'histnet' in self._modules else self.context

    def stage_sizes(self) -> tuple[int, int]:
        """Return the number of the head's topmost features, and of its logits."""
        raise NotImplementedError

    def init_weights(self) -> None:
        super().init_weights()
        if not self.is_init:  # the head has its own way, which may have hit our layers
            self.context_stages.init_weights()

    @classmethod
    def stock_config(cls, config: dict, model: dict) -> dict:
        stock = super().stock_config(config, model)
        if cls.host_has_stages() and 'num_stages' in config:
            stock['num_stages'] = config['num_stages']
        return stock
