"""Runs SQL case files through classic PySpark. CaseFile.java defines their format.

Arguments: the paths of the files. Prints one line for each case.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

WAREHOUSE_DIRECTORY = Path("spark-warehouse")


@dataclass
class Step:
    line_number: int
    statement: str
    marks: list[str] = field(default_factory=list)


def parse_cases(path):
    """Returns the name and the steps of each case, with the fixture's steps first."""
    fixture = steps = []
    cases = []
    statement_lines = []
    for line_number, raw_line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        line = raw_line.rstrip()
        if line.startswith("-- case:"):
            steps = list(fixture)
            cases.append((line.removeprefix("-- case:").strip(), steps))
        elif line.startswith(("--=", "--<", "--!")):
            steps[-1].marks.append(line.removeprefix("--"))
        elif line and not line.startswith("--"):
            statement_lines.append(line)
            if line.endswith(";"):
                steps.append(Step(line_number, "\n".join(statement_lines).removesuffix(";")))
                statement_lines = []
    assert not statement_lines, f"{path} has text after its last semicolon"
    return cases


def list_commits():
    return set(WAREHOUSE_DIRECTORY.glob("**/_delta_log/*.json"))


def check_failure(session, statement, expected_words):
    commits_before = list_commits()
    try:
        session.sql(statement).collect()
    except PySparkException as error:
        message = str(error)
        assert "INTERNAL_ERROR" not in message, message
        assert all(word.lower() in message.lower() for word in expected_words), message
    else:
        raise AssertionError("the statement succeeded")
    assert list_commits() == commits_before, "the failed statement committed"


def collect_rows(result):
    """Returns each row as `a | b`, with each value cast to a string by Spark."""
    names = [f"c{index}" for index in range(len(result.columns))]
    casts = [f"coalesce(CAST({name} AS STRING), 'NULL')" for name in names]
    return [" | ".join(row) for row in result.toDF(*names).selectExpr(*casts).collect()]


def check_step(session, step):
    expected = [mark[1:].strip() for mark in step.marks]
    if not step.marks:
        session.sql(step.statement).collect()
    elif step.marks[0].startswith("!"):
        check_failure(session, step.statement, " ".join(expected).split())
    else:
        result = session.sql(step.statement)
        assert " | ".join(result.columns) == expected[0], f"columns {result.columns}"
        normalize = list if step.marks[0].startswith("<") else sorted
        rows = collect_rows(result)
        assert normalize(rows) == normalize(expected[1:]), f"rows {rows}"


def run_case(spark, database, steps):
    """Runs the steps in a new session and database. Returns the first failure's text, or None."""
    session = spark.newSession()
    session.sql(f"CREATE DATABASE {database}")
    session.sql(f"USE {database}")
    for step in steps:
        try:
            check_step(session, step)
        except Exception as failure:  # noqa: BLE001 - reported, so that the other cases still run
            return f"line {step.line_number}: {type(failure).__name__}: {failure}"
    return None


def main():
    spark = SparkSession.builder.getOrCreate()
    cases = [(path.name, *case) for path in map(Path, sys.argv[1:]) for case in parse_cases(path)]
    for index, (file_name, case_name, steps) in enumerate(cases):
        failure = run_case(spark, f"db{index}", steps)
        print(f"FAILED {file_name}: {case_name}: {failure}" if failure else f"PASSED {file_name}: {case_name}")


if __name__ == "__main__":
    main()
