"""``Hist<Name>`` for each class of a host, so that adding HistNet is a change of type."""

import inspect
from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import Any

from mmengine.registry import Registry

from histnet_mm.configuration.arguments import constructor_keys
from histnet_mm.errors import InputError
from histnet_mm.models.stock import HasStockForm


def host_classes(package: ModuleType, *parents: type) -> list[type]:
    """Return the concrete subclasses of ``parents`` that a host's package exports."""
    classes = (kind for _, kind in inspect.getmembers(package, inspect.isclass))
    return [kind for kind in classes if issubclass(kind, parents) and not inspect.isabstract(kind)]


def register_variants(
    registry: Registry, mixin: type, hosts: Iterable[type], namespace: dict[str, Any]
) -> None:
    """Register ``class Hist<Name>(mixin, <Name>)`` for each host class.

    Args:
        namespace: The ``globals()`` of the caller, where imports and pickle will find them.
    """
    for host in hosts:
        name = f'Hist{host.__name__}'
        body = dict(__module__=namespace['__name__'], __doc__=f'``{host.__name__}`` with HistNet.')
        namespace[name] = registry.register_module(module=type(name, (mixin, host), body))


def register_refusals(registry: Registry, reasons: Mapping[str, str]) -> None:
    """Let ``Hist<Name>`` say why there is no such class. The registry would only not know it."""
    for host, reason in reasons.items():

        def refuse(*_: Any, message: str = f'There is no Hist{host}: {reason}', **__: Any) -> None:
            raise InputError(message)

        registry.register_module(f'Hist{host}', module=refuse)


def check_arguments(kind: type[HasStockForm], arguments: Iterable[str], example: str) -> None:
    """Refuse the config of another host class, in place of the ``TypeError`` that would follow."""
    if unknown := sorted(set(arguments) - constructor_keys(kind).names - set(kind.own_arguments)):
        raise InputError(
            f'{kind.__name__} takes no {", ".join(unknown)}. If the stock config has another '
            f"type here, put 'Hist' before that one, as in {example!r}."
        )
