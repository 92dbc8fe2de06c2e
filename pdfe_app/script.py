"""The opening lines of the scripts that Show Python gives. A user's text enters them only through `repr`."""

from collections.abc import Iterable

from pdfe_app.state import Setup


def prelude(setup: Setup, *imports: str) -> str:
    """Python that defines `catalogue`, `variables` and `selection`, after the given import lines."""
    variables = setup.variables
    errors = f", errors={list(variables.errors)!r}" if variables.errors else ""
    return "\n".join(
        [
            "import pdfe",
            *imports,
            "",
            f"catalogue = {setup.catalogue.code}",
            f"variables = pdfe.Variables({list(variables.columns)!r}, colours={variables.colours}{errors})",
            f"selection = pdfe.select_rows(catalogue, variables, label={setup.label!r}{_cuts(setup)})",
            "",
        ]
    )


def density_code(setup: Setup, order: Iterable[int] | None = None) -> str:
    """The expression for `setup.density(order)`."""
    density = setup.density(order)
    settings = [f"{name}={value!r}" for name, value in density.get_params().items() if value is not None]
    return f"pdfe.{type(density).__name__}({', '.join(settings)})"


def evaluation_code(setup: Setup, errors: bool = False) -> str:
    """Python that follows the prelude and defines `evaluation`, which equals `setup.evaluation(errors)`."""
    density = "pdfe.EDR()" if errors else density_code(setup)
    settings = f"target={setup.target!r}, variables=variables{_cuts(setup)}"
    return (
        f"classifier = pdfe.DensityClassifier({density}, {settings})\n"
        "evaluation = pdfe.evaluate(classifier, selection.rows, selection.y)\n"
    )


def _cuts(setup: Setup) -> str:
    return f", cuts={dict(setup.cuts)!r}" if setup.cuts else ""
