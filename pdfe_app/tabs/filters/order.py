"""The Filters tab's third page: does the order of the variables matter?"""

import pdfe
from pdfe import plots
from pdfe.density.orders import MAX_ROWS, OrderStudy
from pdfe_app.components import Figure, Table, board
from pdfe_app.state import Setup, Store


class OrderPage:
    def __init__(self, store: Store) -> None:
        self.figure = Figure(store, "Variable order", key="orders")
        self.table = Table(
            store, "Orders", "The best order first.", specs={"log density": ".4f", "scatter": ".4f"}
        )
        self.board = board(self.table, self.figure, columns="21fr 20fr")

    def draw(self, setup: Setup, study: OrderStudy) -> None:
        caption = (
            f"Further right is better. Orders differ by {study.between_orders:.3f} and resamples by "
            f"{study.between_samples:.3f} (standard deviations), with the sidebar's variables and at most "
            f"{MAX_ROWS:,} rows. An order runs from the marginal to the most conditioned variable."
        )
        self.figure.show(plots.orders.chart(study, _default_name(setup)), caption)
        table = study.table()
        self.table.show(table.rename(columns={"log_density": "log density"}), export=table)

    def script(self, setup: Setup) -> str:
        return f"""{setup.prelude("from pdfe import plots")}
study = pdfe.compare_orders(analysis.selection().X.dropna(), analysis.density())
print(study.table().to_string(index=False, float_format="%.4f"))
print(f"Orders differ by {{study.between_orders:.3f}} and resamples by {{study.between_samples:.3f}}")
{self.figure.code(f"plots.orders(study, {_default_name(setup)!r})")}"""


def study_orders(setup: Setup) -> OrderStudy:
    analysis = setup.analysis
    return setup.once(
        "orders", lambda: pdfe.compare_orders(analysis.selection().X.dropna(), analysis.density())
    )


def _default_name(setup: Setup) -> str:
    """What the estimator does when it is given no order."""
    is_paper = setup.analysis.estimator == "paper"
    return "the sidebar's order" if is_paper else "averaged over orders, as when classifying"
