// Which view each address names.
import { database } from "./views/database.js";
import { executors } from "./views/executors.js";
import { job } from "./views/job.js";
import { jobs } from "./views/jobs.js";
import { accounts, gains, ledger, transactions } from "./views/ledger.js";
import { position } from "./views/position.js";
import { queue } from "./views/queue.js";
import { queues } from "./views/queues.js";
import { schedule, schedules } from "./views/schedules.js";
import { search } from "./views/search.js";
import { workflow } from "./views/workflow.js";
import { workflows } from "./views/workflows.js";

const SECTIONS = {
  queues: { queues, queue },
  jobs: { jobs, job },
  executors: { executors },
  schedules: { schedules, schedule },
  workflows: { workflows, workflow },
  ledger: { ledger, gains, transactions, accounts, position },
  database: { database },
  search: { search },
};

export function routeOf(view) {
  const section = Object.keys(SECTIONS).find((name) => Object.hasOwn(SECTIONS[name], view));
  return section ? { section, draw: SECTIONS[section][view] } : routeOf("queues");
}
