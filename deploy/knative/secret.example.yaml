# The shape of the secret that both Services read. Keep the real one out of version control;
# docs/operating/deploy.md shows how to create it. The empty values stop Dibs from starting.
apiVersion: v1
kind: Secret
metadata:
  name: dibs
stringData:
  DATABASE_URL: ""
  DIBS_API_KEYS: ""
