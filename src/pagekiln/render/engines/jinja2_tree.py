"""Changes a parsed Jinja2 template: keys before methods, bare helper calls, and strict mode's checks."""

from typing import Any

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from pagekiln.render.helpers import HELPERS, TESTS

# Filters that no template can name.
OWN_OR_HELPER = "own or helper"
REQUIRED = "required field"
DICT_METHODS = frozenset(name for name in dir(dict) if not name.startswith("_"))


def rewritten(tree: nodes.Template) -> Any:
    return _RequiredByFilters().visit(_KeysFirst().visit(tree))


class _KeysFirst(NodeTransformer):
    """`order.items` is the key, and `order.items()` the method. `date` is a field, and `date(x)` a helper."""

    def visit_Call(self, node: nodes.Call) -> nodes.Node:  # noqa: N802
        callee = node.node
        self.generic_visit(node)
        if isinstance(callee, nodes.Getattr):
            node.node = callee
        elif isinstance(callee, nodes.Name) and callee.name in HELPERS:
            name = nodes.Const(callee.name)
            node.node = nodes.Filter(callee, OWN_OR_HELPER, [name], [], None, None, lineno=node.lineno)
        return node

    def visit_Getattr(self, node: nodes.Getattr) -> nodes.Node:  # noqa: N802
        self.generic_visit(node)
        if node.attr not in DICT_METHODS:
            return node
        return nodes.Getitem(node.node, nodes.Const(node.attr), "load", lineno=node.lineno)


class _RequiredByFilters(NodeTransformer):
    """Most filters take a missing field for an empty one, and would print a total of zero."""

    def visit_Filter(self, node: nodes.Filter) -> nodes.Node:  # noqa: N802
        self.generic_visit(node)
        if node.node and node.name not in ("d", OWN_OR_HELPER, *TESTS):
            node.node = nodes.Filter(node.node, REQUIRED, [], [], None, None, lineno=node.lineno)
        return node

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        # Conditions and loops only test for a field.
        tests = {name: getattr(node, name) for name in ("test", "iter") if name in node.fields}
        for name in tests:
            setattr(node, name, None)
        super().generic_visit(node)
        for name, test in tests.items():
            setattr(node, name, test)
        return node
