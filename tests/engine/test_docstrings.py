"""Every public callable says what it takes and gives, and shows a use. The examples run as doctests."""

import inspect
import re

import pytest

import pdfe


def is_ours(value):
    return str(getattr(value, "__module__", None)).startswith("pdfe.")


def public_callables():
    """The package's functions and classes, and those classes' methods, by name."""
    for name in pdfe.__all__:
        value = getattr(pdfe, name)
        if inspect.isfunction(value):
            yield name, value
        elif inspect.isclass(value) and not issubclass(value, Exception):
            yield name, value
            for method, function in inspect.getmembers(value, inspect.isroutine):
                if is_ours(function) and not method.startswith("_"):
                    yield f"{name}.{method}", function


def sections(value):
    parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(value) or "", flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def listed(section):
    """The names before the colon of each unindented line."""
    return {
        name
        for line in re.findall(r"^[\w*][^:\n]*", section, re.MULTILINE)
        for name in re.findall(r"\w+", line)
    }


def gaps(name, value):
    found, signature = sections(value), inspect.signature(value)
    described = listed(found.get("Parameters", ""))
    if inspect.isclass(value):
        described |= listed(found.get("Attributes", ""))
    for parameter in signature.parameters:
        if parameter not in {"self", *described} and not parameter.startswith("_"):
            yield f"parameter {parameter}"
    gives_nothing = inspect.isclass(value) or signature.return_annotation in (None, "None")
    if not (gives_nothing or found.keys() & {"Returns", "Yields"}):
        yield "Returns"
    if "." not in name and ">>>" not in found.get("Examples", ""):  # a class's example serves its methods
        yield "Examples"


@pytest.mark.parametrize(
    ("name", "value"), list(public_callables()), ids=[name for name, _ in public_callables()]
)
def test_a_public_callable_documents_its_parameters_its_result_and_a_use(name, value):
    assert list(gaps(name, value)) == []
