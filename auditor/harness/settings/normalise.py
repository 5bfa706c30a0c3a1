"""Brings the several ways to say one thing to pytest, as an option or as a setting, to one spelling."""

from auditor.collect.settings import Settings
from auditor.harness.settings.option_kinds import STRICT

_ON = ("true",)
_OFF = ("false",)
_IMPLIED_BY_STRICT = ("strict_config", "strict_markers", "strict_xfail", "strict_parametrization_ids")
_ALSO_OPTIONS = ("strict_markers", "strict_config", "timeout", "asyncio_mode", "log_level", "log_cli_level")


def normalised(settings: Settings) -> dict[str, tuple[str, ...]]:
    """The values of the settings and options that are in force. An option keeps its dashes, unless it has a setting."""
    entries = {key: values for key, values in settings.values.items() if values and values != _OFF}
    options = dict(settings.arguments.options)

    filters = settings.get("filterwarnings") + options.pop("--pythonwarnings", ())
    if filters:
        entries["filterwarnings"] = filters

    if options.pop("--strict", None) or entries.pop("strict", None):
        for key in _IMPLIED_BY_STRICT:
            if settings.values.get(key) != _OFF:
                entries[key] = _ON

    for key in _ALSO_OPTIONS:
        option = "--" + key.replace("_", "-")
        if given := options.pop(option, None):
            *_, last = given
            entries[key] = (last or "true",)  # a flag has no value

    for key in STRICT & entries.keys():
        if entries[key] == _ON or settings.flag(key):
            entries[key] = _ON
        else:
            del entries[key]
    return entries | options
