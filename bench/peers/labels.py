"""The peers of a rules memory. Each row is answered before it is learned."""
import re
import tempfile
from pathlib import Path

from vowpalwabbit import Workspace

from task import records

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
WORD = re.compile(r"[^\W_]+")


def features(rows):
    """Yields each row's numbers and categories by name, and the words of its column named text."""
    names = {name: i for i, name in enumerate(rows[0]) if name not in ("label", "text")}
    numeric = {name for name in names if all(NUMBER.fullmatch(row[name]) for row in rows if row[name])}
    for row in rows:
        yield ({f"n{i}": float(row[name]) for name, i in names.items() if name in numeric and row[name]},
               {f"c{i}": row[name] or "missing" for name, i in names.items() if name not in numeric},
               sorted({"w_" + word for word in WORD.findall(row.get("text", "").lower())}))


def truths(rows):
    """Returns the labels of each row, and all labels in order."""
    each = [[label for label in row["label"].split("|") if label] for row in rows]
    return each, sorted({label for labels in each for label in labels})


def has_tags(task):
    return task.settings.get("fields", {}).get("label") == "tags"


def vowpal_wabbit(task, options=()):
    """Runs natively over a file in its own format, one class against all. It is told the number of classes."""
    rows, several = records(task.lessons), has_tags(task)
    each, classes = truths(rows)
    first = 0 if several else 1  # the number of its first class
    with tempfile.TemporaryDirectory() as folder:
        examples, predictions = Path(folder, "examples"), Path(folder, "predictions")
        with examples.open("w") as out:
            for labels, (numbers, categories, words) in zip(each, features(rows)):
                print(",".join(str(i) for i, label in enumerate(classes, first) if label in labels), "|f",
                      *(f"{name}:{value}" for name, value in numbers.items()),
                      *(re.sub(r"[\s:|]", "_", f"{name}={value}") for name, value in categories.items()), *words, file=out)
        arguments = ["--quiet", "--data", str(examples), "--multilabel_oaa" if several else "--oaa", str(len(classes)), *options]
        with task.timing("learn"):
            Workspace(arg_list=arguments).finish()
        Workspace(arg_list=[*arguments, "--predictions", str(predictions)]).finish()  # writing them is slow, so it is not timed
        said = [[classes[int(i) - first] for i in re.findall(r"\d+", line)] for line in predictions.read_text().splitlines()]
    return [{"label": labels if several else labels[0]} for labels in said]
