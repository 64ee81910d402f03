<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dovetail</groupId>
    <artifactId>dovetail-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>dovetail-integration-tests</artifactId>
  <description>Tests of the packaged jar</description>

  <dependencies>
    <dependency>
      <groupId>io.dovetail</groupId>
      <artifactId>dovetail-spark_${spark.minor}_2.13</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-hive_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <properties>
    <!-- No Spark distribution loads these classes. -->
    <maven.compiler.release>25</maven.compiler.release>
    <skipped.tests>**/DistributionIT.java,**/PySparkIT.java</skipped.tests>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>${skipped.tests}</exclude>
          </excludes>
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
          </environmentVariables>
          <systemPropertyVariables>
            <dovetail.root>${maven.multiModuleProjectDirectory}</dovetail.root>
            <dovetail.version>${project.version}</dovetail.version>
            <spark.minor>${spark.minor}</spark.minor>
            <maven.repository>${settings.localRepository}</maven.repository>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- -Dspark.environment=DIR names a Python environment with pyspark and Java 17, as .ci/run makes it.
         It needs -Pspark-4.1. -->
    <profile>
      <id>distribution</id>
      <activation>
        <property>
          <name>spark.environment</name>
        </property>
      </activation>
      <properties>
        <skipped.tests>none</skipped.tests>
      </properties>
    </profile>
  </profiles>
</project>
