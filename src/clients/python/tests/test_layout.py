import ast
import graphlib
import importlib.util
import unittest
from pathlib import Path

import dibs


class LayoutTest(unittest.TestCase):
    def test_no_file_imports_one_that_leads_back_to_it_even_for_types(self) -> None:
        root = Path(dibs.__file__).parent
        imports: dict[str, set[str]] = {}
        for file in root.rglob("*.py"):
            *package, name = file.relative_to(root.parent).with_suffix("").parts
            imports[".".join([*package, name])] = {
                importlib.util.resolve_name("." * node.level + (node.module or alias.name), ".".join(package))
                for node in ast.walk(ast.parse(file.read_bytes()))
                if isinstance(node, ast.ImportFrom) and node.level
                for alias in node.names
            }
        order = list(graphlib.TopologicalSorter(imports).static_order())  # It raises CycleError, naming the files.
        self.assertLess(order.index("dibs._job"), order.index("dibs._worker"))
