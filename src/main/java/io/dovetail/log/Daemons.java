package io.dovetail.log;

import java.util.concurrent.ThreadFactory;

/**
 * Makes background threads. They inherit neither the session nor the job group of the statement
 * that starts them.
 */
final class Daemons {
  private Daemons() {}

  static ThreadFactory named(String name) {
    return task -> {
      Thread thread =
          new Thread(null, task, name, /* stackSize= */ 0, /* inheritThreadLocals= */ false);
      thread.setDaemon(true);
      return thread;
    };
  }
}
