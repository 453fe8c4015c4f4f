"""Writes the samples of a release, from the code of that release. It overwrites none.

PYTHONPATH=src:tests python tests/releases/write_samples.py
"""

import inspect
import json
import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from pinned import SAMPLES, items_of, plain

import honesteval as he

MODULES = he, he.counts, he.metrics, he.baselines, he.split, he.checks
# What results offer to the library itself, and not to its users.
INTERNAL = {"method_sentences", "model_settings", "is_sure", "least_positives", "of_each_answer"}
INTERNAL |= {"lines"}
# Wording may change. The others repeat the input or another figure, or have an entry for each row.
UNPINNED = {"sentence", "method", "remarks", "short", "costs", "goal", "now", "then", "parts"}
UNPINNED |= {"isotonic", "positions", "predictions", "scores", "thresholds", "charts"}
SHARES = "accuracy", "precision", "recall", "specificity", "npv", "subset_accuracy", "flagged_share"
WHOLE = he.Counts | he.ConfusionMatrix | he.LabelCounts | he.RightWrong | he.Split


def attributes_of(kind):
    """The names that a class's docstring lists."""
    listed = (inspect.getdoc(kind) or "").partition("Attributes:\n")[2].split("\n\n")[0]
    return ", ".join(re.findall(r"^    (\w+(?:, \w+)*):", listed, re.M)).replace(",", "").split()


def arguments_of(call):
    parameters = inspect.signature(call).parameters.values()
    return inspect.Signature([p.replace(annotation=p.empty) for p in parameters])


def public():
    for module in MODULES:
        for name in module.__all__:
            yield f"{module.__name__}.{name}", getattr(module, name)


def interface():
    for path, found in public():
        is_class = inspect.isclass(found)
        is_made_by_users = is_class and ("Args:" in inspect.getdoc(found) or found is he.Costs)
        is_called = inspect.isfunction(found) or is_made_by_users
        yield f"{path}{arguments_of(found) if is_called else ''}"
        if is_class and not issubclass(found, he.metrics.Metric):
            for name, method in inspect.getmembers(found):
                is_method = inspect.isfunction(method) or inspect.ismethod(method)
                if is_method and name[0] != "_" and name not in INTERNAL:
                    is_ours = method.__module__.startswith("honesteval")
                    yield f"{path}.{name}{arguments_of(method) if is_ours else ''}"


def attributes():
    for path, found in public():
        if inspect.isclass(found) and not issubclass(found, he.metrics.Metric):
            names = attributes_of(found) + ["charts"] * hasattr(found, "charts")
            if names:
                yield f"{path}: {' '.join(names)}"


def is_exact(case, step, figure):
    if not isinstance(figure, he.Estimate):
        return step == ".p_value" and ("DeLong" in case or "McNemar" in case)
    if "DeLong" in case and figure.method != "Clopper-Pearson":
        return case == "by DeLong" or figure.method == "DeLong"
    is_share = step[1:] in SHARES or "McNemar" in case or case == "by recall"
    is_plain = not re.search("group|weight|prevalence|gains", case)
    return is_share and is_plain and figure.method == "Clopper-Pearson"


def figures(case, result):
    """The steps that `pinned.hold_all` follows. "!" marks what no exemption reaches."""
    steps = {}
    if hasattr(result, "keys") or isinstance(result, Sequence):
        steps = {f"/{key}": item for key, item in items_of(result).items()}
    if isinstance(result, he.Segments):  # a whole report for each would add little
        steps = {key: {m: report[m] for m in list(report)[:4]} for key, report in steps.items()}
    if type(result).__module__.startswith("honesteval"):
        names = [name for name in attributes_of(type(result)) if name not in UNPINNED]
        steps |= {f".{name}": getattr(result, name) for name in names}
    tree = {}
    for step, figure in steps.items():
        if step == ".findings":
            tree[step] = {finding.code: finding.severity for finding in figure}
        elif is_leaf(figure):
            tree[step + "!" * is_exact(case, step, figure)] = plain(figure)
        else:
            tree[step] = figures(case, figure)
    return tree


def is_leaf(figure):
    if isinstance(figure, Sequence) and not isinstance(figure, str):
        return all(is_leaf(item) and not isinstance(item, he.Estimate | WHOLE) for item in figure)
    return figure is None or isinstance(figure, str | int | float | he.Estimate | WHOLE)


def pinned_case(case, result):
    if isinstance(result, he.Estimate | he.Split):
        return plain(result)
    keyed = [name for name in ("to_dict", "to_flat") if hasattr(result, name)]
    return figures(case, result) | {f".{name}()": list(getattr(result, name)()) for name in keyed}


def write(name, suffix, lines):
    text = "".join(f"{line}\n" for line in lines)
    with open(SAMPLES / f"{name}-{he.__version__}.{suffix}", "x", encoding="utf-8") as file:
        file.write(text)


def main():
    cases = import_module(f"cases_{he.__version__.replace('.', '_')}")
    results = {case: cases.result(case) for case in cases.CASES}
    write("interface", "txt", interface())
    write("attributes", "txt", attributes())
    write("results", "jsonl", (json.dumps([c, pinned_case(c, r)]) for c, r in results.items()))
    # Every report is stored, and the first result of each other kind.
    first = {type(results[case]): case for case in reversed(results)}
    stored = [*cases.REPORTS, "priced folds", *reversed(first.values())]
    stored = [case for case in dict.fromkeys(stored) if hasattr(results[case], "to_dict")]
    write("stored", "jsonl", (json.dumps([case, results[case].to_dict()]) for case in stored))
    with TemporaryDirectory() as folder:
        ledgers = [Path(folder, name) for name in cases.LOOKS]
        for look, ledger in zip(cases.LOOKS.values(), ledgers):
            look(ledger)
        write("ledgers", "jsonl", (ledger.read_text().strip() for ledger in ledgers))


if __name__ == "__main__":
    main()
