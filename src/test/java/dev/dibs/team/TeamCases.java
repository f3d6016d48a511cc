package dev.dibs.team;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Trees;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Requests of every function, which between them use each field that is a name ('$x') or an id
 * ('#job').
 */
final class TeamCases {
  static final Set<String> CLOSED =
      Set.of("tick", "reap", "reap-executor", "list-executors", "check-database");

  /** The fields of free text that name nothing of a team's, as function.field.field. */
  static final Pattern NAMES_NOTHING =
      Pattern.compile(
          ".*\\.(key|group|executor|requestId|receipts?|cursor|error|reason|token|cron|timeZone"
              + "|currency|localCurrency|ratio|memo|search|traceparent|needs|step|parentId|(steps|spawn)\\.name|push\\.\\w+)"
              + "|checkpoint\\.name|list-\\w+\\.prefix");

  private static final String CASES =
      """
      get-key                {}
      preview-schedule       {cron: '@daily'}
      enqueue                {queue: '$y'}
      enqueue-batch          {jobs: [{queue: '$y'}, {queue: '$z'}]}
      claim                  {queue: '$y', executor: 'e'}
      claim                  {queues: ['$y', '$z'], executor: 'e'}
      heartbeat              {receipts: ['@receipt']}
      set-progress           {receipt: '@receipt', progress: 1}
      checkpoint             {receipt: '@receipt', name: 'n', enqueue: [{queue: '$y'}], post: [POST]}
      checkpoint             {receipt: '@receipt', name: 'o', spawn: [{name: 'c', queue: '$y', undo: {queue: '$z'}}]}
      complete               {receipt: '@receipt', EFFECTS, next: {queue: '$y', executor: 'e'}}
      complete               {receipt: '@receipt', next: {queues: ['$y', '$z'], executor: 'e'}}
      complete-batch         {jobs: [{receipt: '@receipt'}], next: {queue: '$y', executor: 'e'}}
      complete-batch         {jobs: [{receipt: '@receipt'}], next: {queues: ['$y'], executor: 'e'}}
      fail                   {receipt: '@receipt'}
      fail-batch             {jobs: [{receipt: '@receipt'}]}
      release-batch          {jobs: [{receipt: '@receipt'}]}
      release                {receipt: '@receipt'}
      get-job                {id: '#job'}
      get-job                {queue: '$x', key: 'k'}
      list-jobs              {queue: '$x'}
      update-job             {id: '#job', priority: 1}
      cancel-job             {id: '#job'}
      retry-job              {id: '#job'}
      cancel-jobs            {queue: '$y'}
      retry-failed           {queue: '$x'}
      set-queue              {queue: '$y', onFailed: '$z'}
      get-queue              {queue: '$x'}
      delete-queue           {queue: '$x'}
      list-queues            {}
      get-activity           {queue: '$x'}
      set-schedule           {name: '$y', cron: '@yearly', job: {queue: '$y'}}
      set-schedules          {prefix: '$z', schedules: [{name: '$z', cron: '@yearly', job: {queue: '$y'}}]}
      get-schedule           {name: '$x'}
      list-schedules         {}
      pause-schedule         {name: '$x'}
      resume-schedule        {name: '$x'}
      run-schedule           {name: '$x'}
      delete-schedule        {name: '$y'}
      start-workflow         {name: '$y', steps: [{name: 'a', queue: '$y'}, STEP]}
      get-workflow           {id: '#workflow'}
      get-workflow           {name: '$x', key: 'k'}
      list-workflows         {name: '$x'}
      signal-workflow        {id: '#workflow', step: 'gate'}
      signal-workflow        {name: '$x', key: 'k', step: 'gate'}
      cancel-workflow        {id: '#workflow'}
      post-transaction       POST
      post-transaction-batch {transactions: [POST, POST]}
      post-transfer          {from: {account: '$x', token: 'T'}, to: {account: '$y', token: 'T'}, quantity: 1}
      correct-transaction    {id: '#transaction', reason: 'typo', quantity: 2}
      get-balance            {account: '$x', token: 'T'}
      list-balances          {account: '$x'}
      list-snapshots         {account: '$x', token: 'T'}
      list-transactions      {account: '$x'}
      list-gains             {account: '$x'}
      list-accounts          {}
      verify-ledger          {account: '$x'}
      """
          .replace("EFFECTS", "enqueue: [{queue: '$y'}], post: [POST], spawn: [STEP]")
          .replace("STEP", "{name: 'b', queue: '$y', undo: {queue: '$z'}}")
          .replace(
              "POST",
              "{account: '$x', token: 'T', side: 'buy', quantity: 1, unitPrice: 1,"
                  + " enqueue: [{queue: '$y'}]}");

  record Case(String function, JsonNode request) {}

  private TeamCases() {}

  /** In an order in which a team can make them all. */
  static List<Case> all() {
    return CASES
        .lines()
        .map(line -> line.split(" +", 2))
        .map(parts -> new Case(parts[0], Trees.json(parts[1])))
        .toList();
  }
}
