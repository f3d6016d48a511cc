// Checks Knative and KEDA manifests against the schemas of their kinds: node check-kubernetes.js <file>...
import { readFileSync } from "node:fs";
import { parseAllDocuments } from "yaml";

async function check(document) {
  if (document.errors.length > 0) throw document.errors[0];
  const resource = document.toJS();
  const { apiVersion, kind } = resource;
  const project = apiVersion.startsWith("keda.sh/") ? "keda" : "knative";
  const models = await import(`@kubernetes-models/${project}/${apiVersion}/${kind}`);
  new models[kind](resource).validate();
  return `${kind} ${resource.metadata.name}`;
}

for (const file of process.argv.slice(2)) {
  for (const document of parseAllDocuments(readFileSync(file, "utf8"))) {
    try {
      console.log(`valid: ${await check(document)}`);
    } catch (error) {
      console.log(`${file}: ${error.message}`);
      process.exitCode = 1;
    }
  }
}
