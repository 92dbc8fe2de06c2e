"""The `pdfe` command. The engine is imported inside each command, so that --help is quick."""

import typer

from pdfe_app.cli.console import reporting
from pdfe_app.cli.fetch import fetch
from pdfe_app.cli.fit import fit
from pdfe_app.cli.rank import rank
from pdfe_app.cli.score import score
from pdfe_app.cli.serve import serve

app = typer.Typer(
    help="Pick out quasars, or any other class, by the densities of their magnitudes.",
    epilog="Each command's --help has examples.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (serve, rank, fit, score, fetch):
    app.command()(reporting(command))


def main() -> None:
    app(prog_name="pdfe")
