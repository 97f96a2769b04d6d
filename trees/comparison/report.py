"""A comparison as one web page that needs nothing else."""

import io
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import trees
from trees.common.estimator import TreeEstimator
from trees.comparison import charts, wording
from trees.comparison.bench import Bench
from trees.comparison.significance import ALPHA
from trees.reading import column_summary
from trees.reading.cells import as_text

if TYPE_CHECKING:
    from trees.comparison.result import Comparison

MOST_ROWS = 15  # of the disagreements
MOST_COLUMNS = 20  # of those, and of a confusion matrix
MOST_FEATURES = 40  # to try alone
MOST_LEAVES = 9  # to draw of one tree
MOST_LINES = 300  # of a tree as text

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def summary_html(comparison: "Comparison") -> str:
    """The scores and the verdict, as a notebook shows them."""
    return _TEMPLATES.get_template("summary.html").render(_summary(comparison))


def report_html(comparison: "Comparison", bench: Bench, title: str | None, with_studies: bool) -> str:
    target = "the target" if bench.y.name is None else bench.y.name
    disagreements = comparison.disagreements
    leader = comparison.leader
    confusion = comparison.evaluation().confusion if 0 < len(bench.labels) <= MOST_COLUMNS else None
    return _TEMPLATES.get_template("report.html").render(
        _summary(comparison),
        title=title or f"Which tree best predicts {target}?",
        target=target,
        n_features=bench.X.shape[1],
        version=trees.__version__,
        seed=bench.seed,
        alpha=ALPHA,
        leader=leader,
        columns=column_summary(bench.X).set_index("column").rename_axis(None),
        score_chart=_svg(lambda ax: charts.scores(comparison, ax), n_rows=2 * len(comparison.models)),
        pictures={name: _picture(model) for name, model in comparison.trees.items()},
        confusion=None if confusion is None else confusion.rename(index=as_text, columns=as_text),
        agreement=comparison.agreement.map(("{:.0%}" if bench.labels else "{:.2f}").format).replace(
            "nan", "-"
        ),
        n_disagreements=len(disagreements),
        disagreements=disagreements.iloc[:MOST_ROWS, :MOST_COLUMNS].astype(object).map(_cell),
        studies=_studies(comparison, bench) if with_studies else None,
    )


def _summary(comparison: "Comparison") -> dict[str, Any]:
    return {
        "comparison": comparison,
        "method": wording.method(comparison),
        "scores": wording.score_cells(comparison),
        "shapes": wording.shape_cells(comparison),
    }


def _studies(comparison: "Comparison", bench: Bench) -> dict[str, Any]:
    roots, changes = comparison.stability()
    # Of very many features, those that some tree uses are the ones worth the fits.
    used = {name for model in comparison.trees.values() for name in model.tree_.features_used}
    features = sorted(bench.X.columns, key=lambda column: str(column) not in used)
    alone = comparison.single_features(
        features=features[:MOST_FEATURES] if len(features) > MOST_FEATURES else None
    )
    shown = min(len(alone) - 1, charts.MOST_BARS)
    return {
        "roots": _svg(lambda ax: charts.roots(roots, ax), n_rows=8) if roots.size else None,
        "changes": changes.map("{:.1%}".format) if bench.labels else wording.formatted(changes),
        "alone": _svg(lambda ax: charts.single_features(comparison, alone, ax), n_rows=shown),
        "n_tried": len(alone) - 1,
        "n_shown": shown,
        "learning": _svg(lambda ax: charts.learning_curve(comparison, ax), n_rows=13),
    }


def _picture(model: TreeEstimator) -> dict[str, Any]:
    text = model.to_text(max_depth=None if model.tree_.n_leaves <= MOST_LINES else 2)
    return {"svg": Markup(model.to_svg(max_leaves=MOST_LEAVES)), "text": text}


def _svg(draw: Callable[[Axes], None], n_rows: int) -> Markup:
    # Text stays text, so that it can be searched, and set in a font that has the user's script.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "trees"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((charts.SIZE[0], 0.9 + 0.2 * max(n_rows, 4)), layout="constrained")
        ax = figure.subplots()
        ax.spines[["top", "right"]].set_visible(False)
        draw(ax)
        file = io.StringIO()
        figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return Markup(file.getvalue()[file.getvalue().index("<svg") :])


def _cell(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) and pd.notna(value) else as_text(value)[:60]
