package io.dovetail.stores;

import io.dovetail.execution.StoreBehaviour;
import io.dovetail.faults.OtherProcess;
import io.dovetail.log.Checkpoints;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A NameNode and a DataNode on loopback, with Delta's own log store. */
class HdfsIT extends StoreBehaviour {
  private static MiniDFSCluster cluster;

  @BeforeAll
  static void startCluster(@TempDir Path directory) throws IOException {
    cluster = new MiniDFSCluster.Builder(new Configuration(), directory.toFile()).build();
    cluster.waitActive();
  }

  @AfterAll
  static void stopCluster() {
    Checkpoints.awaitIdle();
    cluster.shutdown();
  }

  @Override
  protected String getRootUri() {
    return "hdfs://127.0.0.1:" + cluster.getNameNodePort() + "/warehouse";
  }

  @Override
  protected OtherProcess startOtherProcess() throws IOException {
    return OtherProcess.start();
  }
}
