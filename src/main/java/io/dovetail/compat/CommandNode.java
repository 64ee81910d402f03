package io.dovetail.compat;

import static io.dovetail.compat.Scala.seq;

import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/** Base of our statements. Spark runs a command as soon as it is analysed. */
public abstract class CommandNode extends LogicalNode implements Command {
  @Override
  public final Seq<Enumeration.Value> nodePatterns() {
    return seq(TreePattern.COMMAND());
  }

  @Override
  public final void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> patterns) {}

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public Statistics stats() {
    return Command.super.stats();
  }
}
