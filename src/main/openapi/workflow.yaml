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
  signal-workflow:
    description: Completes a signal step with a result, or fails it with an error. The first signal stands, and one that comes before the step's needs are met is kept.
    errors: [not_found]
    request: {name: order, key: o-17, step: payment, result: {charge: ch_81}}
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
    onFailure: ["With `hold`, a step whose job fails for good undoes nothing, and the workflow is `held` until the job is retried. By default, `undo`.", hold]
    timeout: ["A workflow that has not completed this long after its start is cancelled, and so undone. By default it has no limit.", 1d]
    traceparent: ["A W3C trace context, which every job of the workflow gets. By default, the request's header or the event's attribute.", 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01]
  StepRequest:
    $like: [EnqueueRequest]
    name: ["Unique in the workflow.", stock]
    queue: ["The queue of the step's job. Required, except that a signal step has none.", shop-stock]
    payload: ["The payload of the step's job.", {warehouse: north}]
    needs: ["The steps that must complete first. By default, the step before, or in `spawn` the completed step. An empty list starts at once.", []]
    optional: ["If it fails for good, nothing is undone or held. The steps that need it go on, and get its error in `errors`. By default false.", true]
    delay: ["The job falls due this long after the step's needs are met.", 1d]
    signal: ["Makes it a step that waits for `signal-workflow`. It takes only `name`, `needs`, `optional` and `timeout`.", false]
    timeout: ["A signal step fails this long after its needs were met. By default it waits for ever.", 1h]
    undo: ["The job that undoes the step. It has the step's priority and no group."]
  UndoRequest:
    $like: [EnqueueRequest]
    queue: ["The queue of the undo job.", shop-undo-stock]
    payload: ["The payload of the undo job.", {warehouse: north}]
  WorkflowStarted:
    $like: [Workflow]
    created: ["False if a workflow already had the name and key.", true]
  SignalWorkflowRequest:
    $like: [GetWorkflowRequest]
    step: ["The name of a signal step.", payment]
    result: ["The step's result. Not with `error`.", {charge: ch_81}]
    error: ["Fails the step, which undoes the workflow unless the step is optional.", the card was declined]
  Signalled:
    accepted: ["False if the step already had a signal or had timed out, or the workflow is undoing.", true]
    state: ["The workflow's state after the call.", running]
  CancelWorkflowRequest:
    $like: [Workflow]
    reason: ["Up to 1,000 characters, read as `cancelReason` of the workflow and of the jobs that this stops.", the customer withdrew]
  WorkflowStatus:
    $like: [Workflow]

  GetWorkflowRequest:
    id: ["The workflow's id. Not with `name` and `key`.", "3"]
    name: ["The workflow's name, with `key`.", order]
    key: ["The workflow's key, with `name`.", o-17]
    wait: ["Waits this long, up to 25s, for the workflow to be completed or undone.", 10s]
  Workflow:
    id: ["The workflow's id.", "3"]
    name: ["The workflow's name.", order]
    key: ["Its key, or null.", o-17]
    state: ["Its state. A `held` one has a failed step, and a `stuck` one an undo job that failed or was cancelled. Both wait for an operator.", running]
    onFailure: ["What a step that fails for good does to it.", undo]
    traceparent: ["The W3C trace context of its jobs, where set.", 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01]
    failedStep: ["The step that began the undoing. Null if none did.", null]
    cancelReason: ["The `reason` of the `cancel-workflow` that began the undoing, where it had one.", the customer withdrew]
    timeoutAt: ["When its `timeout` ends, where it has one.", "2027-01-05T09:30:00Z"]
    timedOut: ["Present, and true, if its `timeout` cancelled it.", true]
    createdAt: ["When it was started.", "2027-01-04T09:30:00Z"]
    endedAt: ["When it ended, or null.", null]
    input: ["As it was started.", {item: lamp, units: 2}]
    steps: ["Its steps."]
    omitted: ["The steps whose results were too large for this reply. `get-job` has them.", []]
  Step:
    $like: [StepRequest]
    queue: ["The queue of its job. Null for a signal step.", shop-stock]
    needs: ["The steps that it needs. Null if the graph is too large for the reply.", []]
    optional: ["Present, and true, if the workflow goes on when it fails.", true]
    state: ["Its job's state, or its wait's. Before it starts, `pending` if it still may, else `skipped`.", running]
    jobId: ["Its job's id. Null until there is one.", "17"]
    result: ["Its job's or signal's result. Null until there is one.", null]
    error: ["Its latest error, cut at 1 KiB. Null once it completes.", null]
    endedAt: ["When it ended, or null.", null]
    timeoutAt: ["When it will fail. Only on a signal step that is waiting with a timeout.", "2027-01-04T10:30:00Z"]
    signalled: ["Only on a signal step whose signal came before its turn, and is kept.", true]
    retrying: ["Only on a step whose job waits after a failed attempt.", true]
    undo: ["Its undo, or null."]
    undoJobId: ["The undo job's id. Null until there is one.", null]
  Undo:
    $like: [UndoRequest]
    state: ["The undo job's state. With no job, `pending` if one may still come, else `skipped`.", pending]

  ListWorkflowsRequest:
    $like: [PageRequest]
    name: ["Only workflows with this name.", order]
    key: ["Only workflows with this key.", o-17]
    state: ["Only workflows in this state.", stuck]
  WorkflowList:
    $like: [PageReply]
    workflows: ["The workflows, newest first."]
  WorkflowSummary:
    $like: [Workflow]
    holdingStep: ["The first failed step of a workflow that is held.", ship]
    stepCount: ["The number of its steps.", 2]
