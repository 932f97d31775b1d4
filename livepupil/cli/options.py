"""The flags that commands share: `--local`, and those made from the settings schema."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from livepupil.lsl.local import configure_lsl
from livepupil.settings import Settings
from livepupil.settings.base import SettingsGroup

Command = Callable[..., None]

# It takes effect as it is parsed, before the command can open LSL.
Local = Annotated[bool, typer.Option("--local", callback=configure_lsl, help="Keep LSL discovery on this computer.")]


def _option(name: str, annotation: Any, description: str | None, default: Any, panel: str) -> inspect.Parameter:
    flag = typer.Option(
        help=description, show_default=False if default is None else str(default), rich_help_panel=panel
    )
    # None stands for "not given", so that a flag overrides the configuration file only when it is typed.
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[annotation | None, flag]
    )


def with_settings(*groups: type[SettingsGroup]) -> Callable[[Command], Command]:
    """Replace a command's `settings` parameter by `--config` and the flags of `groups` (by default, of all)."""
    options = [
        _option(name, field.annotation, field.description, field.default, group.__name__.removesuffix("Settings"))
        for group in groups or Settings.__bases__[::-1]
        if issubclass(group, SettingsGroup)
        for name, field in group.model_fields.items()
    ]
    config = _option("config", Path, "TOML file of settings; flags override it.", None, "Options")

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(config: Path | None, **arguments: Any) -> None:
            flags = {option.name: arguments.pop(option.name) for option in options}
            given = {name: value for name, value in flags.items() if value is not None}
            command(settings=Settings.load(config, **given), **arguments)

        own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "settings"]
        parameters = [*own, config, *options]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
