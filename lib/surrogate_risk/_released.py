"""Pickles made by release 0.1.0 name its private modules. These stand-ins keep them loading."""

import sys
from types import ModuleType

from ._numerics.at_infinity import Coordinates

_MODULES = (
    *("calibration", "catalogue", "distributions", "estimator", "experiments", "formula", "limit"),
    *("link", "losses", "plots", "rates", "report", "sequences", "symbolic", "transform"),
)


class _StandIn(ModuleType):
    _Coordinates = Coordinates

    def __getattr__(self, name: str) -> object:
        package = sys.modules["surrogate_risk"]
        if name not in package.__all__:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(package, name)


def register_modules() -> None:
    for name in (f"surrogate_risk._{module}" for module in _MODULES):
        sys.modules[name] = _StandIn(name)
