"""Jinja2 in its sandbox, with escaping on."""

import decimal
import json
import traceback
from collections.abc import Callable, Iterator, MutableMapping, ValuesView
from types import CodeType, MappingProxyType
from typing import Any

import simplejson
from cachetools import LRUCache
from jinja2 import BaseLoader, ChainableUndefined, Environment, Template, Undefined, pass_context
from jinja2.exceptions import TemplateError, TemplateNotFound, TemplateSyntaxError
from jinja2.runtime import Macro
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from pagekiln.errors import PagekilnError
from pagekiln.formats.decimals import plain
from pagekiln.render.engines import CACHED_SOURCE_CHARACTERS, anchored
from pagekiln.render.engines.exact import Exact
from pagekiln.render.engines.jinja2_tree import DICT_METHODS, OWN_OR_HELPER, REQUIRED, rewritten
from pagekiln.render.helpers import HELPERS, TESTS, HelperError, call_helper, values
from pagekiln.render.job import Job, Source

# Marks a template's frames in a traceback.
_FILE_PREFIX = "template:"

# Code is cached, never a Template: that keeps what its imports have set, for the next document to read.
_compiled: LRUCache[Source, tuple[CodeType, int]] = LRUCache(CACHED_SOURCE_CHARACTERS, lambda entry: entry[1])


class _Unprintable(ChainableUndefined):
    """A missing field in strict mode. It can be tested, however deep, but not printed."""

    __slots__ = ()
    __str__ = __repr__ = Undefined._fail_with_undefined_error


def _required(value: Any) -> Any:
    return value._fail_with_undefined_error() if isinstance(value, _Unprintable) else value


class _Sandbox(SandboxedEnvironment):
    job: Job

    def __init__(self, undefined: type[Undefined]) -> None:
        extensions = ["jinja2.ext.do", "jinja2.ext.loopcontrols"]
        super().__init__(autoescape=True, undefined=undefined, extensions=extensions, auto_reload=False)
        self.policies["json.dumps_function"] = simplejson.dumps
        helpers = {name: self._helper(name) for name in HELPERS}
        self.globals["helpers"] = MappingProxyType(helpers)
        # Jinja2's own filters keep their names.
        for name in HELPERS.keys() - self.filters.keys():
            self.filters[name] = _as_filter(helpers[name])
        self.filters[REQUIRED] = _required
        self.filters[OWN_OR_HELPER] = lambda own, name: own if isinstance(own, Macro) else helpers[name]

    def _helper(self, name: str) -> Callable[..., Any]:
        def argument(value: Any) -> Any:
            if isinstance(value, _Unprintable) and name not in TESTS:
                value._fail_with_undefined_error()
            if isinstance(value, Undefined):
                return None
            if isinstance(value, Markup):
                return values.Markup(value)
            return list(value) if isinstance(value, (Iterator, range, ValuesView)) else value

        def helper(*given: Any, **named: Any) -> Any:
            named = {key: argument(value) for key, value in named.items()}
            result = call_helper(self.job, name, [argument(value) for value in given], named)
            if type(result) is decimal.Decimal:
                return Exact(text) if "." in (text := plain(result)) else int(text)
            return Markup(result) if isinstance(result, values.Markup) else result

        return helper

    def join_path(self, template: str, parent: str) -> str:
        return anchored(template, parent)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if type(obj) is dict and isinstance(argument, str):
            return obj[argument] if argument in obj else self.undefined(obj=obj, name=argument)
        return super().getitem(obj, argument)

    def getattr(self, obj: Any, attribute: str) -> Any:
        # Stock Jinja2 gets here by way of an AttributeError, which is most of a long table's time.
        if type(obj) is dict and attribute in obj and attribute not in DICT_METHODS:
            return obj[attribute]
        return super().getattr(obj, attribute)


def _as_filter(helper: Callable[..., Any]) -> Callable[..., Any]:
    # A filter that takes no context is run on constants when it is compiled, in that job's locale.
    return pass_context(lambda _, /, *given, **named: helper(*given, **named))


class _Partials(BaseLoader):
    def __init__(self, job: Job) -> None:
        self._job = job

    def load(
        self, environment: Environment, name: str, shared: MutableMapping[str, Any] | None = None
    ) -> Template:
        if source := self._job.partial(name):
            return _template(environment, source)
        raise TemplateNotFound(name, f"the partial {name!r} could not be found")


_SANDBOXES = {False: _Sandbox(Undefined), True: _Sandbox(_Unprintable)}


def render(source: Source, job: Job) -> str:
    sandbox = _SANDBOXES[job.strict]
    sandbox.job, sandbox.loader = job, _Partials(job)
    sandbox.cache = {}
    data = json.loads(job.data, parse_float=Exact)
    try:
        return _template(sandbox, source).render(data if isinstance(data, dict) else {"data": data})
    except MemoryError, PagekilnError:
        raise
    except Exception as error:
        raise _explained(error, source) from None


def check(source: Source) -> None:
    try:
        _template(_SANDBOXES[False], source)
    except (TemplateError, RecursionError, SyntaxError) as error:
        raise _explained(error, source) from None


def _template(environment: Environment, source: Source) -> Template:
    entry = _compiled.get(source)
    if entry is None:
        file = _FILE_PREFIX + source.name
        tree = rewritten(environment.parse(source.text, source.name, file))
        tree.set_environment(environment)
        # The constant stands for what even an empty template takes.
        entry = environment.compile(tree, source.name, file), len(source.text) + 2000
        if entry[1] <= _compiled.maxsize:
            _compiled[source] = entry
    return Template.from_code(environment, entry[0], environment.make_globals(None))


def _explained(error: Exception, source: Source) -> PagekilnError:
    if isinstance(error, TemplateSyntaxError):
        return PagekilnError("template_error", error.message or "", error.name or source.name, error.lineno)
    file, line = source.name, None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(_FILE_PREFIX):
            file, line = frame.f_code.co_filename.removeprefix(_FILE_PREFIX), number
    if isinstance(error, RecursionError):
        message = "the template nests, includes or calls itself too deeply"
    elif isinstance(error, ZeroDivisionError):
        message = "division by zero"
    elif isinstance(error, decimal.DecimalException):
        message = "this calculation has no result within 34 digits"
    else:
        message = (
            str(error)
            if isinstance(error, (TemplateError, HelperError))
            else f"{type(error).__name__}: {error}".replace("'Exact'", "'number'")
        )
    return PagekilnError("template_error", message[:2000], file, line)
