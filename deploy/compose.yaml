# A master and three nodes. Validated, and never run: see docs/install.md. Set
#   WEFT_DEFAULT_PASSWORD  the password of the user default
#   WEFT_SECRET            at least 16 random characters, the same at every start
name: weft

x-weft: &weft
  image: weft
  build: {context: .., dockerfile: deploy/Dockerfile}
  secrets: [cluster]
  restart: unless-stopped
  stop_grace_period: 45s

x-node: &node
  <<: *weft
  command: [node, --config, /etc/weft/node.yaml]
  depends_on: [master]
  environment:
    JDK_JAVA_OPTIONS: -Xmx2g -XX:+UseParallelGC

services:
  master:
    <<: *weft
    command: [master, --config, /etc/weft/master.yaml]
    environment:
      JDK_JAVA_OPTIONS: -Xmx1g
      WEFT_DEFAULT_PASSWORD: ${WEFT_DEFAULT_PASSWORD:?}
    configs: [{source: master, target: /etc/weft/master.yaml}]
    volumes: ["master:/var/lib/weft"]
  node-0:
    <<: *node
    configs: [{source: node-0, target: /etc/weft/node.yaml}]
    volumes: ["node-0:/var/lib/weft"]
    ports: ["127.0.0.1:8123:8123", "127.0.0.1:9000:9000", "127.0.0.1:9004:9004"]
  node-1:
    <<: *node
    configs: [{source: node-1, target: /etc/weft/node.yaml}]
    volumes: ["node-1:/var/lib/weft"]
  node-2:
    <<: *node
    configs: [{source: node-2, target: /etc/weft/node.yaml}]
    volumes: ["node-2:/var/lib/weft"]

configs:
  master:
    content: |
      host: master
      data_dir: /var/lib/weft
      secret_file: /run/secrets/cluster
  node-0:
    content: |
      name: node-0
      host: node-0
      client_host: 0.0.0.0
      zookeeper: master:2181
      data_dir: /var/lib/weft
      secret_file: /run/secrets/cluster
      memory: 6g
  node-1:
    content: |
      name: node-1
      host: node-1
      client_host: 0.0.0.0
      zookeeper: master:2181
      data_dir: /var/lib/weft
      secret_file: /run/secrets/cluster
      memory: 6g
  node-2:
    content: |
      name: node-2
      host: node-2
      client_host: 0.0.0.0
      zookeeper: master:2181
      data_dir: /var/lib/weft
      secret_file: /run/secrets/cluster
      memory: 6g

secrets:
  cluster: {environment: WEFT_SECRET}

volumes: {master: {}, node-0: {}, node-1: {}, node-2: {}}
