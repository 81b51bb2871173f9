"""Linear regression by dbt macros, for Python too: `dbt_ols.fit(data, y=..., x=...)`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dbt_ols.udfs import register

if TYPE_CHECKING:
    from dbt_ols.api.fit import Fit, fit
    from dbt_ols.api.studies import Study, backtest, event_study
    from dbt_ols.errors import Error
    from dbt_ols.files.file import File

__all__ = ["Error", "File", "Fit", "Study", "backtest", "event_study", "fit", "register"]

_HOMES = {
    "Error": "errors",
    "File": "files.file",
    **dict.fromkeys(["Fit", "fit"], "api.fit"),
    **dict.fromkeys(["Study", "backtest", "event_study"], "api.studies"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """The API is imported at its first use, since dbt imports this package for the plugin."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
