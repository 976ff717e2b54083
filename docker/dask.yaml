# Dask's settings for a cluster in which everyone holds one key. docs/scaling.md says how to make it.
distributed:
  worker:
    daemon: false # So that an agent may start processes.
  comm:
    require-encryption: true
    tls:
      ca-file: tls/cluster.pem
      scheduler: {cert: tls/cluster.pem}
      worker: {cert: tls/cluster.pem}
      client: {cert: tls/cluster.pem}
