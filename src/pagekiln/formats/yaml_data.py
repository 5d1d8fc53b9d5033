"""YAML data. Only what JSON would take for a number or a boolean is one: `007`, `NO` and dates stay text."""

import re
from collections.abc import Hashable
from typing import Any

import yaml
from yaml._yaml import CParser
from yaml.composer import Composer
from yaml.constructor import ConstructorError, SafeConstructor
from yaml.resolver import BaseResolver

from pagekiln.errors import PagekilnError
from pagekiln.formats.data import exact_decimal, too_deep

_TAG = "tag:yaml.org,2002:"
_PLAIN = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9]*)",
    "float": r"-?(0|[1-9][0-9]*)\.[0-9]+([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


# Python's composer comes first because libyaml's overflows the C stack on deep nesting.
class _Loader(Composer, CParser, SafeConstructor, BaseResolver):
    def __init__(self, text: str) -> None:
        CParser.__init__(self, text)
        Composer.__init__(self)
        SafeConstructor.__init__(self)
        BaseResolver.__init__(self)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen: set[Hashable] = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != _TAG + "merge":
                if key.value in seen:
                    raise ConstructorError(
                        None, None, f"the field {key.value!r} appears twice", key.start_mark
                    )
                seen.add(key.value)
                key.tag = _TAG + "str"
        return node

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        # Merges of merges would otherwise double in size at each level.
        last = {
            key.value if isinstance(key, yaml.ScalarNode) else key: (key, value) for key, value in node.value
        }
        node.value = list(last.values())


for _name, _pattern in _PLAIN.items():
    _Loader.add_implicit_resolver(_TAG + _name, re.compile(f"(?:{_pattern})\\Z"), None)
_Loader.add_constructor(_TAG + "float", lambda _, node: exact_decimal(node.value))


def parse_yaml(text: str, name: str) -> Any:
    try:
        return _Loader(text).get_single_data()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):
            raise too_deep(name) from None
        line = error.problem_mark.line + 1 if error.problem_mark else None
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise PagekilnError("invalid_data", f"not YAML: {problem}", name, line) from None
    except RecursionError:
        raise too_deep(name) from None
    except (yaml.YAMLError, ValueError, ArithmeticError, KeyError) as error:
        raise PagekilnError("invalid_data", f"not YAML: {str(error).splitlines()[0]}", name) from None
