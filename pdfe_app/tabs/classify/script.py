"""Show Python for the Classify tab."""

from typing import TYPE_CHECKING

from pdfe_app.components.figure import figures_code

if TYPE_CHECKING:
    from pdfe_app.tabs.classify.view import ClassifyView


def script(view: "ClassifyView") -> str:
    analysis, result, palette = view.analysis, view.result, view.setup.palette
    scored = result.prior_from or view.scored.chosen(view.setup)
    is_scoring = view.detail in ("Reliability", "Candidates")
    names = {
        "evaluation": view.evaluation,
        "threshold": view.threshold,
        "palette": palette,
        "prior": analysis.prior,
    }
    cards, lines = [view.roc, view.j, view.ratios], []
    if is_scoring or result.prior_from:
        lines.append(scored.code())
    if result.prior_from:
        lines.append(f"prior = pdfe.estimate_prior(analysis.classifier(), {scored.arguments()})\n")
        lines.append(f"analysis = analysis.replace(prior=prior, rule=pdfe.{analysis.rule!r})\n")
        analysis = analysis.replace(prior=None, rule=None)
    else:
        del names["prior"]
    if view.detail == "Completeness":
        cards += view.completeness.cards
        lines += [f"{name} = {quantity.code}\n" for name, quantity in result.by.items()]
        names |= {name: quantity.values for name, quantity in result.by.items()}
    elif view.detail == "Reliability":
        cards += [view.reliability, view.shares]
    return f"""\
{view.setup.prelude("from pdfe import plots", analysis=analysis)}{"".join(lines)}
threshold = analysis.evaluation().classifier.threshold_
evaluation = analysis.replace(rule=pdfe.BestJ()).evaluation()  # the plots mark the best J too
measures = evaluation.at(threshold)
print(f"Threshold {{threshold:.4f}}")
print(f"tp {{measures.tp}}, fn {{measures.fn}}, fp {{measures.fp}}, tn {{measures.tn}}")
print(f"AUC {{evaluation.auc:.3f}}")
for name in ("accuracy", "precision", "recall", "f1", "purity"):
    print(f"{{name}} {{getattr(measures, name):.1%}}")

palette = plots.Palette({list(palette)!r})
{figures_code(cards, **names)}
model = analysis.classifier()
pdfe.save(model, "model.pdfe")
{view.scoring.script(scored, view.detail == "Candidates") if is_scoring else ""}"""
