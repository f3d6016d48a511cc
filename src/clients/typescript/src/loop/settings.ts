/** A worker's options, checked and with their defaults. */
export interface Settings {
  concurrency: number;
  prefetch: number;
  leaseMs: number;
  graceMs: number;
  executor: string;
  maxHeld: number | undefined;
  warn(message: string): void;
}

export function warnOf(settings: Settings, job: { id: string; queue: string }, what: string): void {
  settings.warn(`job ${job.id} in ${job.queue} ${what}`);
}
