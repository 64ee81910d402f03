"""Raises each error of error-cases.json and checks what PySpark reports, classic or Connect.

Arguments: the paths of error-cases.json and error-conditions.json. Prints one line for each case.
"""

import json
import sys
from pathlib import Path

from pyspark.errors import AnalysisException, SparkRuntimeException
from pyspark.sql import SparkSession, is_remote

EXCEPTION_TYPES = {"22000": SparkRuntimeException, "42000": AnalysisException}


def run_statement(spark, statement):
    spark.sql(statement.replace("{directory}", Path.cwd().as_posix())).collect()


def catch_error(spark, case):
    """Returns the exception that the case's statement raises under its settings, or None."""
    settings = case.get("settings", {})
    for key, value in settings.items():
        spark.conf.set(key, value)
    try:
        run_statement(spark, case["statement"])
    except Exception as error:  # noqa: BLE001 - the caller checks the type
        return error
    finally:
        for key in settings:
            spark.conf.unset(key)
    return None


def check_error(error, case, sql_state):
    assert isinstance(error, EXCEPTION_TYPES[sql_state]), f"type {type(error)}"
    assert error.getCondition() == case["condition"], f"condition {error.getCondition()}"
    assert error.getSqlState() == sql_state, f"SQLSTATE {error.getSqlState()}"
    assert case["message"] in error.getMessageParameters()["message"], "message parameter"
    for message in (str(error), error.getMessage()):
        assert message.startswith(f"[{case['condition']}] "), f"start of {message}"
        assert case["message"] in message, f"text of {message}"


def main():
    error_cases, conditions = (json.loads(Path(path).read_text(encoding="utf-8")) for path in sys.argv[1:])
    spark = SparkSession.builder.getOrCreate()
    print("CLIENT", "connect" if is_remote() else "classic")
    for statement in error_cases["setup"]:
        run_statement(spark, statement)
    for case in error_cases["cases"]:
        error = catch_error(spark, case)
        try:
            check_error(error, case, conditions[case["condition"]]["sqlState"])
            print("PASSED", case["condition"])
        except AssertionError as mismatch:
            print("FAILED", case["condition"], f"unexpected {mismatch}: {error}")


if __name__ == "__main__":
    main()
