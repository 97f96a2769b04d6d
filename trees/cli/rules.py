"""`trees rules`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import trees
from trees.cli.data_options import OUTPUT_FILE, Data, Problem, data_options
from trees.cli.messages import note
from trees.cli.model_options import Recipe, model_options
from trees.common.files import refuse_to_overwrite, write_text
from trees.export.dialects import DIALECTS
from trees.reading import find_column
from trees.rules import RuleClassifier, RuleSet, formats
from trees.rules.gains import gains_document

SUFFIXES = {".md": "markdown", ".csv": "csv", ".json": "json", ".sql": "sql", ".py": "python"}
FORMATS = ("text", *SUFFIXES.values(), "query")

HeldOut = dict[str, Any]  # X and y, or nothing


@click.command()
@click.option("--simplify", is_flag=True, help="Shorten the tree's rules by Quinlan's procedure.")
@click.option("--shortest", is_flag=True, help="Learn a short list with RuleClassifier, instead of one tree.")
@click.option("--max-conditions", type=click.IntRange(0), help="With --shortest: the most in the whole list.")
@click.option("--save", type=OUTPUT_FILE, help="With --shortest: save the whole list, for `trees predict`.")
@click.option("--label", help="Keep the rules that predict this class; with --gains, the class to reach.")
@click.option("--min-support", type=click.FloatRange(0), help="Keep the rules with at least so many rows.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), help="...that are right at least this often.")
@click.option("--min-lift", type=click.FloatRange(0), help="...with at least this lift.")
@click.option("--rank", metavar="FIGURE", help="Put the highest first: confidence, lift, support, mean...")
@click.option("--top", type=click.IntRange(1), help="Keep the best so many.")
@click.option("--gains", is_flag=True, help="Give the gains and lift table instead of the rules.")
@click.option("--test", metavar="FILE", help="Also give the figures on the rows of this file.")
@click.option("--format", "-f", "form", type=click.Choice(FORMATS), help="[default: by --output, or text]")
@click.option("--dialect", type=click.Choice(list(DIALECTS)), default="sqlite", show_default=True)
@click.option("--table", default="data", show_default=True, help="The table that the SQL reads.")
@click.option("--output", "-o", type=OUTPUT_FILE, help="Write to a file.")
@data_options
@model_options
def command(data: Data, recipe: Recipe, form: str | None, output: Path | None, **options: Any) -> None:
    """Print the rules of a tree grown on DATA, or of a saved model if DATA is its .json file.

    \b
    trees rules titanic -a chaid --gains
    trees rules credit_g -a c45 --simplify
    trees rules churn --shortest -o churn.sql
    trees rules model.json --label bad --top 5 --test new.csv
    """
    form = form or SUFFIXES.get(Path(output or "").suffix.lower(), "text")
    _check(form, options)
    for written in (output, options["save"]):
        refuse_to_overwrite(written, data.source, options["test"] or data.source)

    if data.source.lower().endswith(".json"):
        if options["simplify"] or options["shortest"] or _names_a_tree(recipe) or recipe.parameters:
            raise click.UsageError("A saved model holds no rows to learn from. Give the data file instead.")
        model = trees.load_model(data.source)
        rules = model.rules()
    else:
        problem = data.problem()
        click.echo(problem, err=form != "text")
        model, rules = _learnt(problem, recipe, options)
    rules = _chosen(rules, options)
    held_out = {} if options["test"] is None else _held_out(data, options["test"], model, rules)
    text = (
        _gains(rules, form, options, held_out)
        if options["gains"]
        else _written(rules, form, options, held_out)
    )
    text = text.rstrip("\n") + "\n"
    if options["save"] is not None:
        model.save(options["save"])
    if output is None:
        click.echo(text.encode(), nl=False)  # as bytes, or Windows would change line ends inside a level
    else:
        write_text(output, text)
        click.echo(f"Wrote {output}.")


def _check(form: str, options: dict[str, Any]) -> None:
    if options["simplify"] and options["shortest"]:
        raise click.UsageError("Choose one of --simplify and --shortest.")
    for name in ("max_conditions", "save"):
        if options[name] is not None and not options["shortest"]:
            raise click.UsageError(f"--{name.replace('_', '-')} is for --shortest.")
    if options["gains"] and form not in ("text", "markdown", "csv"):
        raise click.UsageError(f"--gains is written as text, markdown or csv, not {form}.")
    if options["test"] is not None and form in ("sql", "python", "query"):
        raise click.UsageError(f"The format {form} shows no figures, so --test would do nothing.")


def _names_a_tree(recipe: Recipe) -> bool:
    source = click.get_current_context().get_parameter_source("algorithm")
    return recipe.full or source is not click.core.ParameterSource.DEFAULT


def _learnt(problem: Problem, recipe: Recipe, options: dict[str, Any]) -> tuple[Any, RuleSet]:
    if not options["shortest"]:
        model = recipe.fit(problem)
        if (why := model.why_bare_root()) is not None:
            note(why)
        return model, model.rules().simplify(problem.X, problem.y) if options["simplify"] else model.rules()
    if problem.task != "classification":
        raise ValueError("--shortest needs classes. If the numbers are labels, pass --task classification.")
    model = RuleClassifier(max_conditions=options["max_conditions"])
    if _names_a_tree(recipe) or recipe.parameters.keys() - model.get_params().keys():
        raise click.UsageError(
            "--shortest grows its own trees. Of a tree's options it takes only --max-depth, "
            "--min-samples-split, --random-state and --n-jobs."
        )
    return model, model.set_params(**recipe.parameters).fit(problem.X, problem.y).rules_


def _chosen(rules: RuleSet, options: dict[str, Any]) -> RuleSet:
    floors = {name: options[name] for name in ("min_support", "min_confidence", "min_lift")}
    rules = rules.filter(None if options["gains"] else options["label"], **floors)
    return rules.rank(options["rank"], top=options["top"]) if options["rank"] or options["top"] else rules


def _held_out(data: Data, source: str, model: Any, rules: RuleSet) -> HeldOut:
    of_training = ("drop", "categorical", "ordinal", "skip_rows")
    reading = {name: value for name, value in data.reading.items() if name not in of_training}
    table = replace(data, source=source, reading=reading).table(like=model)
    target = data.target if data.target and "~" not in data.target else rules.target.name
    return {"X": table, "y": table[find_column(target, table.columns)]}


def _written(rules: RuleSet, form: str, options: dict[str, Any], held_out: HeldOut) -> str:
    if form == "sql":
        return rules.to_sql(options["table"], options["dialect"])
    if form == "query":
        return "\n".join(f"# Rule {rule.number}: {rule.conclusion}\n{rule.to_query()}" for rule in rules)
    return str(getattr(rules, f"to_{form}")(**held_out))


def _gains(rules: RuleSet, form: str, options: dict[str, Any], held_out: HeldOut) -> str:
    table = rules.gains(options["label"], **held_out)
    if form == "csv":
        return formats.as_csv(table)
    document = gains_document(table, rules.target, "held-out" if held_out else "training")
    return document.to_text() if form == "text" else document.to_markdown()
