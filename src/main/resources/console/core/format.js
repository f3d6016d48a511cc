// Numbers and times, as people read them.
import { h } from "./dom.js";

const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });

export const NONE = "–";

/** A decimal string with its thousands marked, and every digit kept. */
export function decimal(text) {
  if (text == null) return NONE;
  const [whole, fraction] = String(text).split(".");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

/** The server stops counting here. */
export const COUNT_LIMIT = 100_000;

export const count = (number) => decimal(number) + (number >= COUNT_LIMIT ? "+" : "");

export const plural = (number, noun) => `${decimal(number)} ${noun}${number === 1 ? "" : "s"}`;

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;

/** Adds decimal strings exactly. */
export function sum(texts) {
  const parts = texts.map((text) => text.split("."));
  const places = Math.max(1, ...parts.map(([, fraction = ""]) => fraction.length));
  const total = parts.reduce(
    (sofar, [whole, fraction = ""]) => sofar + BigInt(whole + fraction.padEnd(places, "0")),
    0n,
  );
  const digits = String(total < 0n ? -total : total).padStart(places + 1, "0");
  return `${total < 0n ? "-" : ""}${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, "");
}

export function ago(ms) {
  const [unit, size] = UNITS.find(([, size]) => ms >= size * 1000) ?? [];
  return unit ? relative.format(-Math.trunc(ms / 1000 / size), unit) : "just now";
}

export function when(instant) {
  if (!instant) return NONE;
  const seconds = (Date.parse(instant) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  return h(
    "time",
    { datetime: instant, title: instant },
    unit ? relative.format(Math.trunc(seconds / size), unit) : "now",
  );
}

export function dateTime(instant, timeZone) {
  const style = { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" };
  let text;
  try {
    text = new Date(instant).toLocaleString("en-GB", { ...style, timeZone });
  } catch {
    text = instant; // The server knows zones that this browser does not.
  }
  return h("time", { datetime: instant, title: instant }, text);
}

export function elapsed(from, to) {
  const ms = Date.parse(to) - Date.parse(from);
  return ms < 1000 ? `${ms} ms` : ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}
