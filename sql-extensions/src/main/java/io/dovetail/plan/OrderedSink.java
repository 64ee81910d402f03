package io.dovetail.plan;

/** Marks a streaming sink that computes each file of a micro-batch as a partition of its own. */
public interface OrderedSink {}
