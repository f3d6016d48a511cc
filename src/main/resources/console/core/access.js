// What this tab's key allows. The server decides; this only lets the console say so beforehand.
import { Problem, storedKey } from "./api.js";

let grant = null;

export async function learnKey(read) {
  grant ??= await read("get-key");
}

export function useKey(key) {
  storedKey.set(key);
  grant = null;
}

export function forgetKey() {
  storedKey.clear();
  grant = null;
}

export function describeKey() {
  if (!grant || !storedKey.get()) return "";
  return `Key: ${grant.scopes.join(", ")}${grant.prefix ? ` on ${grant.prefix}` : ""}`;
}

export const keyPrefix = () => grant.prefix;

export const isTeamKey = () => grant.prefix != null;

/** Why what needs the scope is off, or null if it is allowed. */
export function lacks(scope) {
  return grant.scopes.includes(scope) || grant.scopes.includes("admin") ? null : `this key lacks the scope ${scope}`;
}

export function refuseTeamKey() {
  if (!isTeamKey()) return;
  throw new Problem("forbidden", `this page is about all teams, and this key reaches only ${grant.prefix}`);
}
