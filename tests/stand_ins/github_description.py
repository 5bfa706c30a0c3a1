"""Holds the stand-in to GitHub's OpenAPI description, through the client and models that githubkit makes of it."""

import functools
import importlib
import inspect
import json
from datetime import datetime
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from githubkit_schemas.v2022_11_28 import models
from pydantic import BaseModel, TypeAdapter

_SAMPLES = {str: "x", int: 1, float: 1.0, bool: False, datetime: "2027-01-01T00:00:00Z", NoneType: None}


class _Recorder:
    """Takes the place of githubkit's connection, to learn what the description says of one call."""

    def __init__(self):
        self.config = self
        self.rest_api_validate_body = True

    def request(self, method, url, **details):
        return method, url, details.get("response_model")


def reply_model(operation, request, path_values):
    """The type of the reply. Raises unless the request's method, path, query and body are those of `operation`."""
    group, name = operation.split(".")
    module = importlib.import_module(f"githubkit_schemas.v2022_11_28.rest.{group}")
    recorder = _Recorder()
    call = getattr(getattr(module, f"{group.title()}Client")(recorder), name)
    assert request.query.keys() <= inspect.signature(call).parameters.keys(), f"{operation} has no such parameter"
    method, url, model = call(**path_values, **({"data": request.body} if request.body else {}))
    assert (method, url) == (request.method, request.path)
    return model


def event(model_name, given):
    return described(getattr(models, model_name), given)


def described(kind, given):
    """`given`, with a sample for each required field that it lacks. Raises if it has a wrong or unknown field."""
    value = _completed(kind, given)
    _adapter(kind).validate_json(json.dumps(value), strict=True)
    return value


_adapter = functools.cache(TypeAdapter)
_ABSENT = object()


def _completed(kind, given=_ABSENT):
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _completed(arguments[0], given)
    if origin in (Union, UnionType):
        return _in_union(arguments, given)
    if origin is list:
        return [] if given is _ABSENT else [_completed(arguments[0], item) for item in given]
    if inspect.isclass(kind) and issubclass(kind, BaseModel):
        return _as_model(kind, {} if given is _ABSENT else given)
    if given is not _ABSENT:
        return given
    return arguments[0] if origin is Literal else _SAMPLES[kind]


def _as_model(model, given):
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    if unknown := given.keys() - fields.keys():
        raise ValueError(f"{model.__name__} has no {unknown}")
    wanted = {name: field for name, field in fields.items() if name in given or field.is_required()}
    return {name: _completed(field.annotation, given.get(name, _ABSENT)) for name, field in wanted.items()}


def _in_union(members, given):
    if given is _ABSENT:
        return None if NoneType in members else _completed(members[0])
    if not isinstance(given, dict | list):
        return given
    problems = []
    for member in members:
        try:
            return described(member, given)
        except (ValueError, TypeError, AttributeError) as error:
            problems.append(str(error))
    raise ValueError("\n".join(problems))
