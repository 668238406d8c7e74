<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>
  <artifactId>weft-master</artifactId>
  <description>DDL, accounts, statistics, placement and the plan cache</description>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-planner</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-shuffle</artifactId>
    </dependency>
  </dependencies>
</project>
