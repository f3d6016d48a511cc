functions:
  start-workflow:
    description: Starts a graph of steps. Each becomes a job once the steps that it needs have completed. If one fails for good, those that ran are undone.
    request:
      name: order
      key: o-17
      input: {item: lamp, units: 2}
      steps:
        - {name: stock, queue: shop-stock, undo: {queue: shop-undo-stock}}
        - {name: ship, queue: shop-ship}
  get-workflow:
    description: Reads a workflow with its steps, by `id`, or by `name` and `key`.
    errors: [not_found]
    request: {name: order, key: o-17}
  list-workflows:
    description: Lists workflows, newest first.
    request: {name: order, state: running}
  cancel-workflow:
    description: Stops a workflow and undoes the steps that ran. A repeat changes nothing.
    errors: [not_found, wrong_state]
    reply: {id: "3", state: undoing}

schemas:
  StartWorkflowRequest:
    name: ["The workflow's name.", order]
    key: ["There is one workflow for each name and key, until it is pruned.", o-17]
    input: ["Every job of the workflow gets it.", {item: lamp, units: 2}]
    steps: ["From 1 to 1,000 steps, with no cycle."]
  StepRequest:
    $like: [EnqueueRequest]
    name: ["Unique in the workflow.", stock]
    queue: ["The queue of the step's job.", shop-stock]
    payload: ["The payload of the step's job.", {warehouse: north}]
    needs: ["The steps that must complete first. By default, the step before. An empty list starts at once.", []]
    undo: ["The job that undoes the step. It has the step's priority and no group."]
  UndoRequest:
    $like: [EnqueueRequest]
    queue: ["The queue of the undo job.", shop-undo-stock]
    payload: ["The payload of the undo job.", {warehouse: north}]
  WorkflowStarted:
    $like: [Workflow]
    created: ["False if a workflow already had the name and key.", true]
  CancelWorkflowRequest:
    $like: [Workflow]
  WorkflowStatus:
    $like: [Workflow]

  GetWorkflowRequest:
    id: ["The workflow's id. Not with `name` and `key`.", "3"]
    name: ["The workflow's name, with `key`.", order]
    key: ["The workflow's key, with `name`.", o-17]
  Workflow:
    id: ["The workflow's id.", "3"]
    name: ["The workflow's name.", order]
    key: ["Its key, or null.", o-17]
    state: ["Its state. A `stuck` one has an undo job that failed or was cancelled, and waits for an operator.", running]
    failedStep: ["The step that began the undoing. Null if none did.", null]
    createdAt: ["When it was started.", "2027-01-04T09:30:00Z"]
    endedAt: ["When it ended, or null.", null]
    input: ["As it was started.", {item: lamp, units: 2}]
    steps: ["Its steps."]
    omitted: ["The steps whose results were too large for this reply. `get-job` has them.", []]
  Step:
    $like: [StepRequest]
    needs: ["The steps that it needs. Null if the graph is too large for the reply.", []]
    state: ["Its job's state. With no job, `pending` if one may still come, else `skipped`.", running]
    jobId: ["Its job's id. Null until there is one.", "17"]
    result: ["Its job's result. Null until there is one.", null]
    undo: ["Its undo, or null."]
    undoJobId: ["The undo job's id. Null until there is one.", null]
  Undo:
    $like: [UndoRequest]
    state: ["The undo job's state. With no job, `pending` if one may still come, else `skipped`.", pending]

  ListWorkflowsRequest:
    $like: [PageRequest]
    name: ["Only workflows with this name.", order]
    state: ["Only workflows in this state.", stuck]
  WorkflowList:
    $like: [PageReply]
    workflows: ["The workflows, newest first."]
  WorkflowSummary:
    $like: [Workflow]
    stepCount: ["The number of its steps.", 2]
