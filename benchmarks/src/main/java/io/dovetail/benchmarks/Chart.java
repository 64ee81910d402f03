package io.dovetail.benchmarks;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Draws a report as SVG: a small bar chart for each workload, on a scale of its own. */
final class Chart {
  private static final int COLUMNS = 3;
  private static final int PANEL_WIDTH = 290;
  private static final int LABEL_WIDTH = 60;
  private static final int BAR_WIDTH = 165;
  private static final int LINE = 17;
  private static final int MARGIN = 16;
  private static final int TOP = 52;

  private Chart() {}

  static String svg(Report report) {
    List<String> workloads = report.workloads();
    int panelHeight = (report.results().size() + 2) * LINE + 4;
    int width = COLUMNS * PANEL_WIDTH + 2 * MARGIN;
    int height = TOP + (workloads.size() + COLUMNS - 1) / COLUMNS * panelHeight;
    StringBuilder svg = new StringBuilder();
    svg.append(
        format(
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' role='img'"
                + " font-family='sans-serif' font-size='12' fill='#24292f'>",
            width, height));
    svg.append(format("<title>%s</title>", report.title()));
    svg.append(format("<rect width='100%%' height='100%%' fill='white'/>"));
    svg.append(
        format(
            "<text x='%d' y='24' font-size='14'>%s: seconds a statement (shorter is faster),"
                + " and Dovetail's speed against the best peer</text>",
            MARGIN, report.title()));
    for (int i = 0; i < workloads.size(); i++) {
      int x = MARGIN + i % COLUMNS * PANEL_WIDTH;
      svg.append(format("<g transform='translate(%d %d)'>", x, TOP + i / COLUMNS * panelHeight));
      panel(svg, report, workloads.get(i));
      svg.append("</g>\n");
    }
    return svg.append("</svg>\n").toString();
  }

  private static void panel(StringBuilder svg, Report report, String workload) {
    String ratio = report.ratio(workload).map(r -> ": " + Report.number(r) + "x").orElse("");
    svg.append(format("<text font-weight='bold'>%s%s</text>", workload, ratio));
    Map<Engine, Double> means = report.means(workload);
    double slowest = Collections.max(means.values());
    int y = 0;
    for (Map.Entry<Engine, Double> mean : means.entrySet()) {
      y += LINE;
      double length = Math.max(1, BAR_WIDTH * mean.getValue() / slowest);
      String colour = mean.getKey() == Engine.DOVETAIL ? "#0969da" : "#afb8c1";
      svg.append(format("<text y='%d'>%s</text>", y, mean.getKey().title()));
      svg.append(
          format(
              "<rect x='%d' y='%d' width='%.1f' height='12' fill='%s'/>",
              LABEL_WIDTH, y - 10, length, colour));
      svg.append(
          format(
              "<text x='%.1f' y='%d'>%s</text>",
              LABEL_WIDTH + length + 4, y, Report.number(mean.getValue())));
    }
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String template, Object... values) {
    return String.format(Locale.ROOT, template, values) + "\n";
  }
}
