# Three masters and three nodes. Validated, and never run: see docs/install.md. Name your own image, and first:
#   kubectl create secret generic weft --from-literal secret=... --from-literal password=...
apiVersion: v1
kind: ConfigMap
metadata: {name: weft}
data:
  master.yaml: |
    name: POD
    host: POD.weft-master
    masters: weft-master-0.weft-master:2181:2888:3888, weft-master-1.weft-master:2181:2888:3888, weft-master-2.weft-master:2181:2888:3888
    data_dir: /var/lib/weft/master
    secret_file: /etc/weft-secret/secret
  node.yaml: |
    name: POD
    host: POD.weft-node
    client_host: 0.0.0.0
    zookeeper: weft-master-0.weft-master:2181,weft-master-1.weft-master:2181,weft-master-2.weft-master:2181
    data_dir: /var/lib/weft/node
    secret_file: /etc/weft-secret/secret
    memory: 8g
---
apiVersion: v1
kind: Service
metadata: {name: weft}
spec:
  selector: {app: weft-node}
  # An HTTP session lives on one node.
  sessionAffinity: ClientIP
  ports:
    - {name: http, port: 8123}
    - {name: tcp, port: 9000}
    - {name: mysql, port: 9004}
---
apiVersion: v1
kind: Service
metadata: {name: weft-master}
spec:
  clusterIP: None
  # A process listens on its own name before it is ready.
  publishNotReadyAddresses: true
  selector: {app: weft-master}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: weft-master}
spec:
  serviceName: weft-master
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: weft-master}
  template:
    metadata:
      labels: {app: weft-master}
    spec:
      terminationGracePeriodSeconds: 45
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001}
      containers:
        - name: master
          image: weft
          command: [sh, -c]
          args:
            - sed "s/POD/$HOSTNAME/" /etc/weft/master.yaml >/tmp/master.yaml && exec weft master --config /tmp/master.yaml
          env:
            - {name: JDK_JAVA_OPTIONS, value: -Xmx1g}
            - name: WEFT_DEFAULT_PASSWORD
              valueFrom: {secretKeyRef: {name: weft, key: password}}
          resources:
            limits: {memory: 3Gi}
          ports: [{containerPort: 9180}]
          readinessProbe:
            tcpSocket: {port: 9180}
          volumeMounts:
            - {name: data, mountPath: /var/lib/weft}
            - {name: configuration, mountPath: /etc/weft}
            - {name: secret, mountPath: /etc/weft-secret}
      volumes:
        - {name: configuration, configMap: {name: weft}}
        - {name: secret, secret: {secretName: weft, items: [{key: secret, path: secret}]}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata: {name: weft-node}
spec:
  clusterIP: None
  # A process listens on its own name before it is ready.
  publishNotReadyAddresses: true
  selector: {app: weft-node}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: weft-node}
spec:
  serviceName: weft-node
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: weft-node}
  template:
    metadata:
      labels: {app: weft-node}
    spec:
      terminationGracePeriodSeconds: 45
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001}
      containers:
        - name: node
          image: weft
          command: [sh, -c]
          args:
            - sed "s/POD/$HOSTNAME/" /etc/weft/node.yaml >/tmp/node.yaml && exec weft node --config /tmp/node.yaml
          env:
            - {name: JDK_JAVA_OPTIONS, value: -Xmx3g -XX:+UseParallelGC}
          resources:
            limits: {memory: 8Gi}
          ports: [{containerPort: 8123}, {containerPort: 9000}, {containerPort: 9004}]
          startupProbe:
            httpGet: {path: /health, port: 8123}
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health, port: 8123}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /ready, port: 8123}
            timeoutSeconds: 5
          volumeMounts:
            - {name: data, mountPath: /var/lib/weft}
            - {name: configuration, mountPath: /etc/weft}
            - {name: secret, mountPath: /etc/weft-secret}
      volumes:
        - {name: configuration, configMap: {name: weft}}
        - {name: secret, secret: {secretName: weft, items: [{key: secret, path: secret}]}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
