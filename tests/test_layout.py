"""Rules for the source that the linters do not check."""

import ast
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parent.parent
PREDICATES = {"all", "any", "bool", "callable", "endswith", "isinstance", "startswith"}


@cache
def source():
    paths = sorted(path for layer in ("app", "core", "rig", "viewer") for path in (ROOT / layer).rglob("*.py"))
    return {path.relative_to(ROOT).as_posix(): ast.parse(path.read_bytes()) for path in paths}


def repeated_classes(trees):
    places = defaultdict(list)
    for path, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(path)
    return {name: paths for name, paths in places.items() if len(paths) > 1}


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def is_boolean(node, flags):
    match node:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.BoolOp(op=ast.And()):
            return is_boolean(node.values[-1], flags)
        case ast.BoolOp():
            return all(is_boolean(value, flags) for value in node.values)
        case ast.Call():
            return name_of(node.func) in PREDICATES | flags
    return name_of(node) in flags


def is_sequence(node):
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return is_sequence(node.left) or is_sequence(node.right)
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str | bytes)
    return isinstance(node, ast.JoinedStr | ast.List | ast.ListComp)


def boolean_names(trees):
    """Returns the names that are annotated or assigned as booleans, and are nowhere annotated as integers."""
    names = defaultdict(set)
    for node in (node for tree in trees.values() for node in ast.walk(tree)):
        match node:
            case (
                ast.arg(arg=name, annotation=ast.Name(id=kind)) | ast.FunctionDef(name=name, returns=ast.Name(id=kind))
            ):
                names[kind].add(name)
            case ast.AnnAssign(annotation=ast.Name(id=kind)):
                names[kind].add(name_of(node.target))
            case ast.Assign(targets=[target]) if is_boolean(node.value, set()):
                names["bool"].add(name_of(target))
    return names["bool"] - names["int"] - {None}


def boolean_products(trees):
    flags = boolean_names(trees)
    return [
        f"{path}:{node.lineno}: {ast.unparse(node)}"
        for path, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        if any(is_sequence(a) and is_boolean(b, flags) for a, b in ((node.left, node.right), (node.right, node.left)))
    ]


def test_each_class_name_is_defined_once():
    assert repeated_classes(source()) == {}


def test_a_repeated_class_name_is_found():
    trees = {"a": ast.parse("class One: ...\nclass Two: ..."), "b": ast.parse("def f():\n class One: ...")}
    assert repeated_classes(trees) == {"One": ["a", "b"]}


def test_no_string_or_list_is_multiplied_by_a_boolean():
    assert boolean_products(source()) == []


@pytest.mark.parametrize(
    ("expression", "found"),
    [
        ("'s' * (count > 1)", 1),
        ("(not rows) * [0]", 1),
        ("f'{count}' * any(rows)", 1),
        ("('a' + rest) * options.static", 1),
        ("'-' * count", 0),
        ("[0] * (count or 1)", 0),
        ("weights * (weights > 0)", 0),
    ],
)
def test_a_product_with_a_boolean_is_told_from_other_products(expression, found):
    assert len(boolean_products({"a": ast.parse(f"static: bool; count: int; {expression}")})) == found


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("beastwright", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "beastwright.core.creature" in TopologicalSorter(imports).static_order()  # A circle raises CycleError.
