package io.dovetail.runner;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The runner's command line. */
record Arguments(
    Optional<Path> script,
    Optional<Path> warehouse,
    Map<String, String> settings,
    int maxRows,
    boolean verbose) {

  static final String USAGE =
      """
      Usage: dovetail [option]... [script.sql]

      Runs a SQL script, or standard input, and prints each result. It stops at the first failure.

        --warehouse DIR   keep tables and views in DIR between runs
        --conf KEY=VALUE  a Spark setting; may be repeated
        --max-rows N      rows to print of each result (default 1000)
        --verbose         show Spark's log, and the stack trace of a failure

      In a quoted path, ${scriptDir} stands for the script's directory.
      """;

  static Arguments parse(List<String> args) {
    Path script = null;
    Path warehouse = null;
    Map<String, String> settings = new HashMap<>();
    int maxRows = 1000;
    boolean verbose = false;
    for (Iterator<String> rest = args.iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      switch (argument) {
        case "--warehouse" -> warehouse = Path.of(value(argument, rest, ".+", "a directory"));
        case "--max-rows" ->
            maxRows = Integer.parseInt(value(argument, rest, "[0-9]{1,9}", "a number"));
        case "--conf" -> {
          String[] pair = value(argument, rest, "(?s)[^=]+=.*", "KEY=VALUE").split("=", 2);
          settings.put(pair[0], pair[1]);
        }
        case "--verbose" -> verbose = true;
        default -> {
          if (argument.startsWith("-")) {
            throw UsageException.badArgument("Unknown option " + argument + ".");
          }
          if (script != null) {
            throw UsageException.badArgument("Only one script can be given.");
          }
          script = Path.of(argument);
        }
      }
    }
    return new Arguments(
        Optional.ofNullable(script), Optional.ofNullable(warehouse), settings, maxRows, verbose);
  }

  private static String value(String option, Iterator<String> rest, String form, String what) {
    String value = rest.hasNext() ? rest.next() : "";
    if (!value.matches(form)) {
      throw UsageException.badArgument(option + " takes " + what + ".");
    }
    return value;
  }
}
