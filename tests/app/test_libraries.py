"""Other libraries are used through their front doors."""

import ast
import inspect
import pkgutil
import re
import subprocess
import sys
from importlib import import_module

import pdfe_app

DOCUMENTED = {"_esm"}  # how Panel's guide has a component give its script
SETTINGS = """
import gc, sys
before = gc.get_threshold(), sys.getswitchinterval(), gc.get_freeze_count()
import pdfe_app.cli
sys.argv = ["pdfe", "--help"]
try:
    pdfe_app.cli.main()
except SystemExit:
    assert before == (gc.get_threshold(), sys.getswitchinterval(), gc.get_freeze_count())
"""


def test_no_class_of_the_page_overrides_a_private_name_of_another_library():
    found = pkgutil.walk_packages(pdfe_app.__path__, "pdfe_app.")
    modules = [import_module(each.name) for each in found if not each.name.endswith(("main", "__main__"))]
    overridden = []
    for module in modules:
        for _, kind in inspect.getmembers(module, inspect.isclass):
            if kind.__module__ != module.__name__ or issubclass(kind, tuple):
                continue
            theirs = [base for base in kind.__mro__ if not base.__module__.startswith("pdfe")]
            written = ast.walk(ast.parse(inspect.getsource(kind)))
            names = {name for node in written if (name := defined_by(node)) and re.fullmatch("_[^_].*", name)}
            overridden += [
                (kind, name) for name in names - DOCUMENTED if any(hasattr(b, name) for b in theirs)
            ]
    assert not overridden


def defined_by(node):
    if isinstance(node, ast.FunctionDef):
        return node.name
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return getattr(node, "attr", None) or getattr(node, "id", None)
    return None


def test_the_command_leaves_the_interpreter_as_it_is():
    subprocess.run([sys.executable, "-c", SETTINGS], check=True, capture_output=True)
