apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
spec:
  channel: stable-4.2
  clusterID: 0b5c2a6e-1111-4c1d-9a55-3f1e7d20c001
status:
  desired:
    version: 4.2.1
  history:
  - {version: 4.2.1, state: Completed, startedTime: "2025-04-12T08:00:00Z", completionTime: "2025-04-12T09:30:00Z"}
  - {version: 4.2.0, state: Completed, startedTime: "2025-03-29T08:00:00Z", completionTime: "2025-03-29T10:00:00Z"}
  - {version: 4.1.2, state: Completed, startedTime: "2025-03-22T08:00:00Z", completionTime: "2025-03-22T09:15:00Z"}
  - {version: 4.1.0, state: Completed, startedTime: "2025-01-27T08:00:00Z", completionTime: "2025-01-27T08:45:00Z"}
